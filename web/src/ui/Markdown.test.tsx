import * as fc from "fast-check";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./Markdown.tsx";

const html = (text: string) =>
  renderToStaticMarkup(<Markdown text={text} />).slice('<div class="markdown">'.length, -"</div>".length);

test.each([
  ["**a** _b_ `<c>`", "<p><strong>a</strong> <em>b</em> <code>&lt;c&gt;</code></p>"],
  ["3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'],
  ["- [x] done", "<ul><li>☑ done</li></ul>"],
  ["a &amp; b \\* &#36;5", "<p>a &amp; b * $5</p>"],
  ["a <b>b</b>", "<p>a &lt;b&gt;b&lt;/b&gt;</p>"],
  ["[a](javascript:alert(1))", "<p>a</p>"],
  ["![cat](https://a.test/c.png)", '<p><a href="https://a.test/c.png" target="_blank" rel="noreferrer">🖼 cat</a></p>'],
])("%j", (text, expected) => expect(html(text)).toBe(expected));

test("no text makes an element that runs or loads anything", () => {
  const pieces = fc.constantFrom(
    ...["<script>", "</script>", "<img src=x onerror=f()>", "<a href='javascript:f()'>", "<iframe>", "<!--", "&lt;"],
    ...["[", "![", "](", ")", "]: ", "<", ">", "javascript:f()", "data:text/html,x", "https://a.test", "//a.test", '"'],
    ...["\n", "\n\n", " ", "`", "```", "*", "- ", "# ", "|", "|-|", "\\", "x"],
  );
  const harmless =
    /^<\/?(p|h[3-6]|blockquote|strong|em|del|[bh]r|[ou]l|li|pre|code|table|thead|tbody|t[rhd]|a)( (class|start|tabindex|style|target|rel)="[^"]*"| href="(https?:\/\/|mailto:)[^"]*")*\/?>$/;
  const isHarmless = (parts: string[]) => {
    for (const tag of html(parts.join("")).match(/<[^>]*>/g) ?? []) expect(tag).toMatch(harmless);
  };
  fc.assert(fc.property(fc.array(pieces, { maxLength: 30, size: "max" }), isHarmless), { seed: 1, numRuns: 2000 });
});
