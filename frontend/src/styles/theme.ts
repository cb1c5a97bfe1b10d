import { css } from 'lit';

// Greys carry the page, orange marks the selection, and strong colour is kept for NaN, -Inf and +Inf.
// Every text colour has a contrast of at least 4.5:1 on the surfaces that it is used on.
const theme = css`
  :root {
    color-scheme: light;
    --page: #f3f4f6;
    --surface: #ffffff;
    --inset: #f5f6f8;
    --hover: #eff1f4;
    --border: #dcdfe4;
    --text: #1f2328;
    --muted: #5c6470;
    --accent: #f57c00;
    --accent-text: #a84f00;
    --selected: #fff1df;
    --nan: #c81e45;
    --neg_inf: #1a5fd0;
    --pos_inf: #8435c9;
    --bad: var(--nan);
    --negative: #6b7480;
    --zero: #d5d9df;
    --positive: #a3abb6;
    --finite: #b4bbc5;
    --good: #27713f;
    --harmless: var(--good);
    --warm: #b45309;
    --cool: #0f766e;
    --caution: #805b00;
    --size-ramp: #f4f9d5, #c7e9b4, #7fcdbb, #41b6c4, #1d91c0, #225ea8, #172a74;
    --growth-ramp: var(--hover), var(--warm);
    --all-zero: #59606a;
    --limit: #f0b000;
    --other-run: #a3369b;
    --syntax-keyword: #6c4a94;
    --syntax-string: #3a6e48;
    --syntax-number: #1f6685;
    --syntax-definition: #2c5291;
    --shadow: 0 6px 24px rgb(0 0 0 / 16%);
    --sans: Roboto, -apple-system, 'Segoe UI', Arial, sans-serif;
    --mono: 'Roboto Mono', ui-monospace, Menlo, Consolas, monospace;
  }

  :root.dark {
    color-scheme: dark;
    --page: #212224;
    --surface: #2c2d30;
    --inset: #242528;
    --hover: #37393d;
    --border: #43464b;
    --text: #e9ebee;
    --muted: #aab0b9;
    --accent: #ff9830;
    --accent-text: #ffb466;
    --selected: #473523;
    --nan: #ff8fa3;
    --neg_inf: #84b6ff;
    --pos_inf: #d0a2ff;
    --negative: #b4bbc5;
    --zero: #50555d;
    --positive: #808893;
    --finite: #6f7680;
    --good: #80cf9a;
    --warm: #f5b556;
    --cool: #4fc9bb;
    --caution: #e6c36a;
    --size-ramp: #1c2b59, #22508f, #1d85b4, #41b6c4, #7fcdbb, #c7e9b4, #f4f9d5;
    --all-zero: #8d939c;
    --limit: #e08a00;
    --other-run: #f0a3e6;
    --syntax-keyword: #c5aee3;
    --syntax-string: #a3cba9;
    --syntax-number: #8fc8de;
    --syntax-definition: #a5c0ee;
    --shadow: 0 6px 24px rgb(0 0 0 / 50%);
  }

  body {
    margin: 0;
    background: var(--page);
    color: var(--text);
    font: 13px / 1.45 var(--sans);
  }
`;

export function applyTheme(dark: boolean): void {
  const sheet = theme.styleSheet;
  if (sheet && !document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  document.documentElement.classList.toggle('dark', dark);
}
