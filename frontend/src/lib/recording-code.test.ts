import { expect, it } from 'vitest';
import { recordingCode } from './recording-code';

it.each([
  ['/tmp/logs', '/tmp/logs', '"/tmp/logs"'],
  ["/my $logs/it's", String.raw`'/my $logs/it'\''s'`, `"/my $logs/it's"`],
  [String.raw`C:\my logs`, String.raw`"C:\my logs"`, String.raw`"C:\\my logs"`],
  [null, 'logs', '"logs"'],
])('quotes %s for a shell and for Python', (logdir, word, literal) => {
  expect(recordingCode('command', logdir)).toBe(`tfdbg run --logdir ${word} train.py`);
  expect(recordingCode('code', logdir)).toContain(`tfdbg.record(${literal})`);
});
