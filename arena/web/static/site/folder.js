// Turns a dropped folder into a zip, with no compression.

// The server drops these as well, but they can be far larger than the bot.
const CLUTTER = new Set([".git", ".venv", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".idea"]);
const MOST_FILES = 0xffff;
const UTF8_NAMES = 0x800;
const FIRST_DOS_DATE = 0x21;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});
const crc32 = (bytes) => ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), -1) >>> 0;
const u16 = (value) => [value & 0xff, (value >>> 8) & 0xff];
const u32 = (value) => [...u16(value), ...u16(value >>> 16)];

async function children(folder) {
  const reader = folder.createReader();
  const found = [];
  // A reader gives a hundred at a time.
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) found.push(...batch);
  return found;
}

/** The files under some dropped entries, as [path, File]. */
export async function filesIn(entries, prefix = "") {
  const files = [];
  for (const entry of entries.filter(({ name }) => !CLUTTER.has(name))) {
    const path = prefix + entry.name;
    if (entry.isFile) {
      files.push([path, await new Promise((done, fail) => entry.file(done, fail))]);
    } else {
      const inside = await children(entry);
      const environment = prefix && inside.some(({ name }) => name === "pyvenv.cfg");
      if (!environment) files.push(...(await filesIn(inside, `${path}/`)));
    }
  }
  return files;
}

export async function zip(files) {
  if (files.length > MOST_FILES) throw new RangeError("too many files");
  const [contents, directory] = [[], []];
  let offset = 0;
  for (const [path, file] of files) {
    const name = new TextEncoder().encode(path);
    const data = new Uint8Array(await file.arrayBuffer());
    const sizes = [crc32(data), data.length, data.length].flatMap(u32);
    const facts = [...[20, UTF8_NAMES, 0, 0, FIRST_DOS_DATE].flatMap(u16), ...sizes, ...u16(name.length), ...u16(0)];
    const header = Uint8Array.of(...u32(0x04034b50), ...facts, ...name);
    contents.push(header, data);
    directory.push(Uint8Array.of(...u32(0x02014b50), ...u16(20), ...facts, ...Array(10).fill(0), ...u32(offset), ...name));
    offset += header.length + data.length;
  }
  const size = directory.reduce((sum, record) => sum + record.length, 0);
  const counts = [0, 0, files.length, files.length].flatMap(u16);
  const end = Uint8Array.of(...u32(0x06054b50), ...counts, ...u32(size), ...u32(offset), ...u16(0));
  return new Blob([...contents, ...directory, end]);
}
