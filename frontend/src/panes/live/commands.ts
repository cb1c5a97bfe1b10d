import type { BreakpointRow, Until } from '../../api/types';

export type Breakpoint = BreakpointRow['breakpoint'];

export type Stride = 'session_run' | 'tensor';

export type Command =
  | { action: 'pause' | 'clear_until' }
  | { action: 'continue'; until?: Until }
  | { action: 'step'; to: Stride; stop: number }
  | { action: 'add_breakpoint' | 'remove_breakpoint'; breakpoint: Breakpoint };

export type Send = (command: Command) => Promise<boolean>;

/** From what the user typed. A line is written `train.py:41`. */
export function parseBreakpoint(kind: Breakpoint['kind'], typed: string): Breakpoint | undefined {
  const text = typed.trim();
  if (!text) return undefined;
  if (kind === 'node') return { kind, name: text };
  if (kind === 'regex') return { kind, pattern: text };
  const [, file, line] = /^(.+):\s*([1-9]\d{0,8})$/.exec(text) ?? [];
  return file === undefined ? undefined : { kind, file, line: Number(line) };
}

export function formatBreakpoint(breakpoint: Breakpoint): string {
  if (breakpoint.kind === 'line') return `${breakpoint.file}:${breakpoint.line}`;
  return breakpoint.kind === 'node' ? breakpoint.name : breakpoint.pattern;
}

export function describeUntil({ threshold, pattern }: Until): string {
  const what = threshold === null ? 'NaN or Inf' : `NaN, Inf or a magnitude above ${threshold}`;
  return pattern === null ? what : `${what} in ${pattern}`;
}
