// The script of the file that `tfdbg report` writes.
import { applyTheme } from '../styles/theme';
import { answerFrom, expand, type Report, type Table } from './data';
import { ReportPage } from './report-page';

const report = expand(JSON.parse(document.getElementById('data')?.textContent ?? '') as Table) as Report;
answerFrom(report);

const page = new ReportPage();
page.report = report;

const darkness = matchMedia('screen and (prefers-color-scheme: dark)');
function setTheme(dark: boolean): void {
  applyTheme(dark);
  page.isDark = dark;
}
setTheme(darkness.matches);
darkness.addEventListener('change', () => setTheme(darkness.matches));
addEventListener('beforeprint', () => setTheme(false));
addEventListener('afterprint', () => setTheme(darkness.matches));

document.getElementById('plain')?.replaceWith(page);
