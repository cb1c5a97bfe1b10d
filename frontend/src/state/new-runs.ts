import type { RunSummary } from '../api/types';

/** A name alone is not enough, since a folder that is emptied and recorded into again gives the same one. */
export function identityOf(run: RunSummary | undefined): string {
  return run ? `${run.start_time} ${run.name}` : '';
}

/** Knows which runs the user has not been told of. */
export class NewRuns {
  /** Those that were there when the page opened. */
  private first?: Set<string>;
  private readonly acknowledged = new Set<string>();

  receive(runs: RunSummary[]): void {
    this.first ??= new Set(runs.map(identityOf));
  }

  acknowledge(runs: RunSummary[]): void {
    for (const run of runs) this.acknowledged.add(identityOf(run));
  }

  /** The one that supersedes the open run, and those that came while the page was open. */
  after(open: RunSummary, runs: RunSummary[]): RunSummary[] {
    const isNews = (run: RunSummary) => run.name === open.newer || this.first?.has(identityOf(run)) === false;
    return runs.filter((run) => run !== open && isNews(run) && !this.acknowledged.has(identityOf(run)));
  }
}
