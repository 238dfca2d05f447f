import { defineSkill, z } from "@localant/skill-sdk";

export default defineSkill({
  name: "hello-world",
  tools: {
    hello: {
      inputSchema: z.object({ name: z.string().default("world") }),
      handler: ({ name }) => ({ message: `Hello, ${name}!` }),
    },
  },
});
