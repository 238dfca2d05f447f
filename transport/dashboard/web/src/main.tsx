import { render } from "preact";

render(<h1>Deskhand</h1>, document.body);
