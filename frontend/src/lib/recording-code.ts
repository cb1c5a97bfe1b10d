export type Way = 'command' | 'code';

/** What to paste into a shell, or into a program, to record into a folder. A bucket or a pack has none. */
export function recordingCode(way: Way, folder: string | null): string {
  if (way === 'command') return `tfdbg run --logdir ${shellWord(folder ?? 'logs')} train.py`;
  // A JSON string is also a Python string.
  return `import tensorboard_plugin_tfdbg as tfdbg\ntfdbg.record(${JSON.stringify(folder ?? 'logs')})`;
}

function shellWord(path: string): string {
  if (/^[\w./:=+@-]+$/.test(path)) return path;
  // Windows' own shell knows only double quotes.
  if (/^[A-Z]:\\[^"$`%]*$/i.test(path)) return `"${path}"`;
  return `'${path.replaceAll("'", String.raw`'\''`)}'`;
}
