import { css } from 'lit';

export const markdownStyles = css`
  a {
    color: var(--_accent);
    text-underline-offset: 0.15em;
  }
  .markdown {
    line-height: 1.5;
    & :is(p, ul, ol, pre, blockquote, hr, .table) {
      margin: 0.65em 0 0;
    }
    & li > :is(ul, ol) {
      margin-top: 0.15em;
    }
    & [role='heading'] {
      margin-top: 0.9em;
      font-weight: 600;
      line-height: 1.25;
    }
    & > :first-child:not(a),
    & :is(li, blockquote) > p:first-child {
      margin-top: 0;
    }
    & .h1 {
      font-size: 1.3em;
    }
    & .h2 {
      font-size: 1.13em;
    }
    & :is(ul, ol) {
      padding-inline-start: 1.6em;
    }
    & li + li {
      margin-top: 0.15em;
    }
    & .task {
      list-style: none;
      text-indent: -1.15em;
    }
    & blockquote {
      padding-inline-start: 0.9em;
      border-inline-start: 3px solid var(--_border);
      color: var(--_muted);
    }
    & code {
      font-family: var(--_mono);
      font-size: 0.9em;
    }
    & :not(pre) > code {
      padding: 0.1em 0.3em;
      border-radius: calc(var(--_radius) / 2);
      background: var(--_surface);
    }
    & pre {
      padding: 0.65em 0.85em;
      border: 1px solid var(--_border);
      border-radius: var(--_radius);
      background: var(--_surface);
      font: inherit;
    }
    & :is(pre, .literal) {
      white-space: pre-wrap;
    }
    & hr {
      border: 0;
      border-top: 1px solid var(--_border);
    }
    & .table {
      overflow-x: auto;
    }
    & table {
      border-collapse: collapse;
      overflow-wrap: normal;
      font-variant-numeric: tabular-nums;
    }
    & :is(th, td) {
      padding: 0.3em 0.7em;
      border: 1px solid var(--_border);
      text-align: start;
      &.center {
        text-align: center;
      }
      &.right {
        text-align: end;
      }
    }
    & th {
      background: var(--_surface);
      font-weight: 600;
    }
    & .image {
      padding: 0.05em 0.35em;
      border: 1px dashed var(--_muted);
      border-radius: calc(var(--_radius) / 2);
    }
  }
`;
