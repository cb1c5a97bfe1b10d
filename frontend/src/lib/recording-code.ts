export type Way = 'command' | 'code';

/** What to paste into a shell, or into a program, to record into `logdir`. */
export function recordingCode(way: Way, logdir: string): string {
  // A --logdir_spec, such as "a:/x,b:/y", is no folder to write to.
  const isFolder = logdir !== '' && !/,|^[^/:]{2,}:(?!\/\/)/.test(logdir);
  if (way === 'command') return `tfdbg run --logdir ${isFolder ? shellWord(logdir) : 'DIR'} train.py`;
  // A JSON string is also a Python string.
  return `import tensorboard_plugin_tfdbg as tfdbg\ntfdbg.record(${isFolder ? JSON.stringify(logdir) : 'logdir'})`;
}

function shellWord(path: string): string {
  if (/^[\w./:=+@-]+$/.test(path)) return path;
  // Windows' own shell knows only double quotes.
  if (/^[A-Z]:\\[^"$`%]*$/i.test(path)) return `"${path}"`;
  return `'${path.replaceAll("'", String.raw`'\''`)}'`;
}
