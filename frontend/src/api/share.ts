// Unlike the other routes, these take as long as the file takes to make, so they have no time limit.
import { urlOf } from './client';
import type { Failure, SharePreview } from './types';

export type ShareForm = 'markdown' | 'report' | 'pack';
export type ShareOption = 'no_source' | 'no_values' | 'anonymize' | 'with_batch';

export interface ShareOrder {
  run: string;
  form: ShareForm;
  options: ShareOption[];
}

async function ask(route: string, { run, form, options }: ShareOrder, revision?: number): Promise<Response> {
  const params = { run, form, revision, ...Object.fromEntries(options.map((option) => [option, 1])) };
  const response = await fetch(urlOf(`share/${route}`, params)).catch((cause: unknown) => {
    throw new Error('TensorBoard does not answer.', { cause });
  });
  if (response.ok) return response;
  const failure = (await response.json().catch(() => null)) as Partial<Failure> | null;
  throw new Error(failure?.error ?? `TensorBoard answered with HTTP status ${response.status}.`);
}

export async function fetchPreview(order: ShareOrder): Promise<SharePreview> {
  return (await (await ask('preview', order)).json()) as SharePreview;
}

/** The very file that was previewed. */
export async function fetchFile(order: ShareOrder, { revision }: SharePreview): Promise<Blob> {
  return (await ask('file', order, revision)).blob();
}
