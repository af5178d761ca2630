/** Markdown as React elements. No HTML is ever parsed and no image is loaded, so there is nothing to sanitise. */

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import "./markdown.css";

export const Markdown = memo(({ text }: { text: string }) => (
  <div className="markdown">{render(Lexer.lex(text, { gfm: true, breaks: true }))}</div>
));

/** Children that are spread need no keys, and these have none but their place. */
function all(tag: string | typeof Fragment, children: ReactNode[], props?: object) {
  return createElement(tag, props, ...children);
}

function render(tokens: Token[]): ReactNode {
  return all(Fragment, (tokens as MarkedToken[]).map(element));
}

function element(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p>{render(token.tokens)}</p>;
    case "heading":
      return createElement(`h${Math.min(token.depth + 2, 6)}`, null, render(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, render(token.tokens));
    case "br":
    case "hr":
      return createElement(token.type);
    case "list":
      return all(token.ordered ? "ol" : "ul", token.items.map(element), { start: token.start || undefined });
    case "list_item":
      return <li>{render(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return <pre tabIndex={0}>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "table":
      return (
        <table tabIndex={0}>
          <thead>{row(token.header)}</thead>
          {all("tbody", token.rows.map(row))}
        </table>
      );
    case "link":
      return link(token.href, render(token.tokens));
    case "image":
      return link(token.href, `🖼 ${token.text || token.href}`);
    case "text":
      return token.tokens
        ? render(token.tokens)
        : token.text.replace(/&(\w+);/g, (raw, name) => entities.get(name) ?? raw);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p className="verbatim">{token.raw.trim()}</p> : token.raw;
    default:
      return null;
  }
}

const entities = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" }));

function row(cells: Tokens.TableCell[]) {
  const cell = ({ header, align, tokens }: Tokens.TableCell) =>
    createElement(header ? "th" : "td", { style: { textAlign: align ?? "start" } }, render(tokens));
  return all("tr", cells.map(cell));
}

function link(address: string, label: ReactNode) {
  if (!/^(https?:\/\/|mailto:)/i.test(address)) return label;
  return (
    <a href={address} target="_blank" rel="noreferrer">
      {label}
    </a>
  );
}
