// The smallest PDF, DOCX and XLSX files that real converters accept.
import { gzipSync } from "node:zlib";

/** A PDF with one page for each list of Latin-1 lines. */
export function pdf(pages) {
  const font =
    "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>";
  const kids = pages.map((_, index) => `${3 + 2 * index} 0 R`).join(" ");
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Kids[${kids}]/Count ${pages.length}/MediaBox[0 0 612 792]/Resources<<${font}>>>>`,
    ...pages.flatMap((lines, index) => {
      const text = `BT /F 12 Tf 14 TL 50 750 Td ${lines.map((line) => `(${line})'`).join(" ")} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/Contents ${4 + 2 * index} 0 R>>`,
        `<</Length ${text.length}>>\nstream\n${text}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}`;
  return Buffer.from(`${body}${table}${trailer}\n%%EOF\n`, "latin1");
}

/** Little-endian numbers of `width` bytes each. */
function pack(width, ...numbers) {
  const bytes = Buffer.alloc(width * numbers.length);
  for (const [index, number] of numbers.entries()) bytes.writeUIntLE(number, index * width, width);
  return bytes;
}

/** A zip archive of `{name: XML}`, stored uncompressed. */
function zip(files) {
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, xml] of Object.entries(files)) {
    const name = Buffer.from(path);
    const data = Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>\n${xml}`);
    const crc = gzipSync(data).subarray(-8, -4);
    const sizes = [pack(4, data.length, data.length), pack(2, name.length, 0)];
    const header = Buffer.concat([pack(2, 20, 0, 0, 0, 33), crc, ...sizes]);
    const place = [Buffer.alloc(10), pack(4, body.length)];
    directory = Buffer.concat([
      directory,
      pack(4, 0x02014b50),
      pack(2, 20),
      header,
      ...place,
      name,
    ]);
    body = Buffer.concat([body, pack(4, 0x04034b50), header, name, data]);
  }
  const count = Object.keys(files).length;
  const end = [
    pack(4, 0x06054b50, 0),
    pack(2, count, count),
    pack(4, directory.length, body.length),
  ];
  return Buffer.concat([body, directory, ...end, pack(2, 0)]);
}

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATION = `${SCHEMAS}/officeDocument/2006/relationships`;
const each = (items, make) => items.map((item, index) => make(item, index + 1)).join("");

function relationships(type, targets) {
  const one = (target, n) =>
    `<Relationship Id="rId${n}" Type="${RELATION}/${type}" Target="${target}"/>`;
  const namespace = `${SCHEMAS}/package/2006/relationships`;
  return `<Relationships xmlns="${namespace}">${each(targets, one)}</Relationships>`;
}

/** An Office file of `[name, type, XML]` parts, the main one first. */
function office(parts, relations) {
  const prefix = "application/vnd.openxmlformats-officedocument";
  const one = ([name, type]) =>
    `<Override PartName="/${name}" ContentType="${prefix}.${type}+xml"/>`;
  const types = `<Types xmlns="${SCHEMAS}/package/2006/content-types">${each(parts, one)}</Types>`;
  return zip({
    "[Content_Types].xml": types,
    "_rels/.rels": relationships("officeDocument", [parts[0][0]]),
    ...Object.fromEntries(parts.map(([name, , xml]) => [name, xml])),
    ...relations,
  });
}

export function docx(paragraphs) {
  const body = each(paragraphs, (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`);
  const namespace = `${SCHEMAS}/wordprocessingml/2006/main`;
  const xml = `<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`;
  return office([["word/document.xml", "wordprocessingml.document.main", xml]], {
    "word/_rels/document.xml.rels": relationships("styles", []),
  });
}

/** A workbook of `{sheet name: rows}`. */
export function xlsx(sheets) {
  const namespaces = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${RELATION}"`;
  const cell = (place, value) =>
    typeof value === "number"
      ? `<c r="${place}"><v>${value}</v></c>`
      : `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const row = (values, n) =>
    `<row r="${n}">${each(values, (value, column) => cell(" ABCDEF"[column] + n, value))}</row>`;
  const parts = Object.values(sheets).map((rows, index) => [
    `xl/worksheets/sheet${index + 1}.xml`,
    "spreadsheetml.worksheet",
    `<worksheet ${namespaces}><sheetData>${each(rows, row)}</sheetData></worksheet>`,
  ]);
  const entry = (name, n) => `<sheet name="${name}" sheetId="${n}" r:id="rId${n}"/>`;
  const list = `<sheets>${each(Object.keys(sheets), entry)}</sheets>`;
  const book = `<workbook ${namespaces}><workbookPr/>${list}</workbook>`;
  const targets = parts.map(([name]) => name.slice("xl/".length));
  return office([["xl/workbook.xml", "spreadsheetml.sheet.main", book], ...parts], {
    "xl/_rels/workbook.xml.rels": relationships("worksheet", targets),
  });
}
