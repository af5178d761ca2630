use proptest::prelude::*;

use super::*;

fn styled(rich: &Rich) -> Vec<(&str, Style)> {
    rich.spans.iter().map(|span| (&rich.text[span.range.clone()], span.style.clone())).collect()
}

fn parts(rich: &Rich, limits: Limits) -> Vec<Rich> {
    let (mut parts, mut from) = (Vec::new(), 0);
    while from < rich.text.len() {
        let (part, next) = rich.part(from, limits);
        assert!(next > from, "no progress at {from} in {:?}", rich.text);
        parts.push(part);
        from = next;
    }
    parts
}

fn ink(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn shows_what_the_writer_meant() {
    for (source, shown) in [
        ("# Title\ntext", "Title\n\ntext"),
        ("one\ntwo\n\n\n\nthree", "one\ntwo\n\nthree"),
        ("- a\n  - b\n- c\n\nend", "• a\n  • b\n• c\n\nend"),
        ("3. a\n\n4. b", "3. a\n4. b"),
        ("- [x] done\n- [ ] open", "• ☑ done\n• ☐ open"),
        ("**A <a@example.com>**", "A <a@example.com>"),
        ("Replace <name> & go", "Replace <name> & go"),
        ("<div>\nraw\n</div>", "<div>\nraw\n</div>"),
        ("$395k vs $483k", "$395k vs $483k"),
        ("2*3*4 and __init__ and snake_case_name", "2*3*4 and __init__ and snake_case_name"),
        ("about ~5 or ~6~", "about ~5 or ~6~"),
        ("**never closed", "**never closed"),
        ("[me](tg://user?id=1)", "me (tg://user?id=1)"),
        ("![](https://example.com/a.png)", "https://example.com/a.png"),
        ("text\n\n[note]: important", "text\n\n[note]: important"),
        ("[a][1]\n\n[1]: https://example.com", "a"),
        ("|a|骆驼|\n|-|-|\n|one|x|", "a    骆驼\none  x"),
        ("|a|b|\n|-|-|\n|1|2|3|", "a  b\n1  2 | 3"),
        ("|k|v|\n|-|-|\n|1|[x](https://example.com)|\n|2|y|", "k: 1\nv: x\n\nk: 2\nv: y"),
        ("```\n```", "```\n```"),
    ] {
        assert_eq!(render(source).text, shown, "for {source:?}");
    }
}

#[test]
fn code_interrupts_other_styles_and_quotes_do_not_nest() {
    let rich = render("**a `b` c**\n\n> x\n> > y\n\n```rust\nlet z;\n```");
    let rust = Style::CodeBlock { language: Some("rust".into()) };
    let expected =
        [("a ", Style::Bold), ("b", Style::Code), (" c", Style::Bold), ("x\n\ny", Style::Quote), ("let z;", rust)];
    assert_eq!(styled(&rich), expected);
}

#[test]
fn bold_works_beside_chinese_punctuation() {
    let rich = render("**结论：**可以，这是**“重点”**之一，**不是**，`（**a`");
    assert_eq!(rich.text, "结论：可以，这是“重点”之一，不是，（**a");
    let bold = ["结论：", "“重点”", "不是"].map(|text| (text, Style::Bold));
    assert_eq!(styled(&rich)[..3], bold);
    let written = rich.to_markdown();
    let strong = pulldown_cmark::Event::Start(pulldown_cmark::Tag::Strong);
    assert_eq!(pulldown_cmark::Parser::new(&written).filter(|event| *event == strong).count(), 3);
}

#[test]
fn plain_text_keeps_link_targets() {
    assert_eq!(render("see [this](https://example.com/a).").spelled_out(), "see this (https://example.com/a).");
}

#[test]
fn a_cut_code_block_stays_code_and_keeps_its_indentation() {
    let rich = render(&format!("```py\n{}```", "    print('hello')\n".repeat(10)));
    let parts = parts(&rich, Limits { length: 100, ..Limits::NONE });
    assert_eq!(parts.len(), 2);
    for part in &parts {
        assert!(part.text.starts_with("    print"));
        assert_eq!(styled(part), [(part.text.as_str(), Style::CodeBlock { language: Some("py".into()) })]);
    }
}

#[test]
fn a_cut_spares_a_joined_emoji() {
    let family = "👩‍👩‍👧";
    let parts = parts(&Rich::plain(family.repeat(20)), Limits { length: 50, ..Limits::NONE });
    assert!(parts.iter().all(|part| part.text.replace(family, "").is_empty()));
}

fn markdown() -> impl Strategy<Value = String> {
    let pieces = [
        "**",
        "*",
        "__",
        "~~",
        "`",
        "\n```\n",
        "\n",
        "\n\n",
        " ",
        "        ",
        "\n> ",
        "\n- ",
        "\n1. ",
        "\n# ",
        "|",
        "\n|a|b|\n|-|-|\n",
        "[l](https://example.com/long/path)",
        "[",
        "]",
        "<b>",
        "&",
        "\\",
        "🐪",
        "骆驼。",
        "e\u{301}",
        " one word ",
        "\u{3000}",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..200).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn rendering_loses_no_word(source in markdown()) {
        prop_assert!(render(&source).text.matches("word").count() >= source.matches("word").count());
    }

    #[test]
    fn parts_fit_and_lose_nothing(source in markdown(), length in 8..200usize, spans in 6..20usize) {
        let rich = render(&source);
        let parts = parts(&rich, Limits { length, spans, link_bytes: 100 });
        for part in &parts {
            prop_assert!(!part.text.trim().is_empty());
            prop_assert!(part.text.encode_utf16().count() <= length);
            prop_assert!(part.spans.len() <= spans);
            prop_assert!(part.spans.iter().all(|span| part.text.get(span.range.clone()).is_some_and(|text| !text.is_empty())));
        }
        prop_assert_eq!(parts.iter().map(|part| ink(&part.text)).collect::<String>(), ink(&rich.text));
    }

    #[test]
    fn written_plain_text_gains_no_style(source in markdown()) {
        let text = source.lines().map(str::trim).filter(|line| !line.starts_with("1.")).collect::<Vec<_>>().join("\n");
        let shown = render(&Rich::plain(&text).to_markdown());
        prop_assert_eq!((ink(&shown.text), shown.spans), (ink(&text), Vec::new()));
    }

    #[test]
    fn writing_loses_no_word_and_removing_links_leaves_none(source in markdown()) {
        let rich = render(&source);
        prop_assert_eq!(render(&rich.to_markdown()).text.matches("word").count(), rich.text.matches("word").count());
        let (unlinked, _) = rich.without_links(LinkKind::Bare, |_| "🔗".to_owned());
        prop_assert!(!unlinked.to_markdown().contains("https://"));
    }

    #[test]
    fn escaped_text_stays_text(source in markdown()) {
        let line = source.split_whitespace().collect::<Vec<_>>().join(" ");
        prop_assert_eq!(render(&escape(&line)), Rich::plain(line));
    }
}

#[test]
fn written_markdown_shows_the_same() {
    for source in [
        "# Title\n\n**bold** `code` and *slanted* and ~~gone~~",
        "> quoted\n> on two lines\n\nafter",
        "> ```\n> quoted code\n> ```",
        "- one\n- two\n\n````md\n```\ninner\n```\n````\n\nend",
        "see [a \\[b\\]](https://example.com/a) and `` a`b ``",
        "\\*not bold\\* \\[x\\](https://example.com) \\<b> &amp;amp; 2 * 3 snake_case \\_x\\_",
        "\\# no heading\n\\- no list\n\\> no quote",
    ] {
        let rich = render(source);
        assert_eq!(render(&rich.to_markdown()), rich, "for {source:?}, written as {:?}", rich.to_markdown());
    }
}

#[test]
fn settled_text_only_grows() {
    let source = "# Plan\n\nFirst, **buy** the [map](https://example.com). 然后出发！\n\n1. Pack\n2. Go\n\n\
                  | day | place |\n|---|---|\n| 1 | the oasis |\n\n```py\nprint('hi')\nx = 1\n```\n\n> Done.";
    let mut shown = String::new();
    for end in (0..=source.len()).filter(|&end| source.is_char_boundary(end)) {
        let next = render(settled(&source[..end])).text;
        assert!(render(source).text.starts_with(&next), "{next:?} does not last");
        shown = next;
    }
    assert!(shown.ends_with("x = 1"));
}

#[test]
fn links_give_way_to_marks_and_styles_stay_in_place() {
    let (text, links) = Rich::plain("看https://example.com/词条/骆驼。或https://example.com/a了解")
        .without_links(LinkKind::Whole, |_| "_".into());
    assert_eq!(
        (text.text.as_str(), links.join(" ").as_str()),
        ("看_。或_了解", "https://example.com/词条/骆驼 https://example.com/a")
    );
    let rich =
        render("见https://example.com/a，**or [this](https://example.org/) one**, `main.rs`, https://example.com/a");
    let (whole, links) = rich.without_links(LinkKind::Whole, |number| format!("[{number}]"));
    assert_eq!(whole.text, "见[1]，or this[2] one, main.rs, [1]");
    assert_eq!(links, ["https://example.com/a", "https://example.org/"]);
    assert_eq!(styled(&whole), [("or this[2] one", Style::Bold), ("main.rs", Style::Code)]);
    assert_eq!(styled(&rich.without_links(LinkKind::Bare, |_| String::new()).0)[1], ("main·rs", Style::Code));
}

const SAMPLES: [&str; 4] = [
    "# Plan\n\nFirst, **buy *the* map** at [a `shop`](https://example.com/a_b \"t\"). 然后**出发！**好\n\n1. Pack\n   - ~~tent~~\n2. Go",
    "| day | **place** |\n|---|--:|\n| 1 | [绿洲](http://a.example) |\n| 2 | a | b |\n\n---\n\n- [x] done  \nnext\\\nline",
    "> quoted <b>x</b> &amp;\n> ```py\n> print('hi')\n> ```\n> > deeper\n\n````\n```\n````\n\n    indented",
    "![picture](https://example.com/p.png) <https://example.com> www.example.com/x, [ref][1] __init__ 2 * 3\n\n[1]: https://example.com/r",
];

fn assert_sound(rich: &Rich) {
    assert!(rich.spans.iter().all(|span| rich.text.get(span.range.clone()).is_some()), "{rich:?}");
    assert!(rich.spans.is_sorted_by_key(|span| span.range.start), "{rich:?}");
}

#[test]
fn fuzz_markdown() {
    crate::fuzz::fuzz(&SAMPLES, |source| {
        let rich = render(source);
        assert_sound(&rich);
        assert_sound(&render(&rich.to_markdown()));
        assert_sound(&rich.without_links(LinkKind::Bare, |number| format!("[{number}]")).0);
        assert!(rich.spelled_out().len() >= rich.text.len() && source.starts_with(settled(source)));
        true
    });
}

#[test]
fn fuzz_splitting() {
    crate::fuzz::fuzz(&SAMPLES, |source| {
        let (rich, length) = (render(source), 8 + source.len() % 100);
        let parts = parts(&rich, Limits { length, spans: 10, link_bytes: 100 });
        parts.iter().for_each(assert_sound);
        assert!(parts.iter().all(|part| part.text.encode_utf16().count() <= length));
        assert_eq!(String::from_iter(parts.iter().map(|part| ink(&part.text))), ink(&rich.text));
        true
    });
}

#[test]
fn fuzz_escaping() {
    crate::fuzz::fuzz(&SAMPLES, |source| {
        let shown = render(&escape(source.trim_start()));
        assert!(shown.spans.iter().all(|span| matches!(span.style, Style::CodeBlock { .. })), "{shown:?}");
        let line = Vec::from_iter(source.split_whitespace()).join(" ").replace(char::is_control, "");
        assert_eq!(render(&escape(line.trim())), Rich::plain(line.trim()));
        true
    });
}
