//! Pictures, documents and voice.

use std::io::Write;

use serde_json::json;

use crate::support::model::OGG;
use crate::support::*;

pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

/// One page.
fn pdf(content: &str) -> String {
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".to_owned(),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>".to_owned(),
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len())
}

fn word(body: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    write!(archive, r#"<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>"#).unwrap();
    archive.finish().unwrap().into_inner()
}

async fn send_document(stage: &Stage, name: &str, bytes: impl Into<Vec<u8>>) -> String {
    let user = stage.telegram.private(FRIEND);
    let earlier = user.texts().len();
    user.send(json!({"caption": "read this", "document": stage.telegram.host(Some(name), bytes)}));
    until(|| user.texts().get(earlier).cloned().ok_or(format!("no answer to {name}"))).await
}

#[tokio::test]
async fn text_pdf_and_word_documents_reach_the_model_as_text() {
    let stage = Stage::serving().await;
    let paragraphs = "<w:p><w:r><w:t>骆驼 &amp;</w:t></w:r><w:r><w:t xml:space=\"preserve\"> more</w:t></w:r></w:p><w:p><w:r><w:t>Next</w:t></w:r></w:p>";
    for (name, bytes, expected) in [
        ("../../MEMORY.md", "\u{feff}plain words".into(), "_MEMORY.md]\nplain words"),
        ("a.pdf", pdf("BT /F 12 Tf 10 100 Td (Camels rest) Tj ET").into(), "Camels rest"),
        ("a.DOCX", word(paragraphs), "骆驼 & more\nNext"),
        ("gifts.txt", b"GIFT IDEAS".to_vec(), "GIFT IDEAS"),
        ("long.txt", vec![b'x'; 100_000], "offset 24000"),
        ("data.bin", vec![0, 159, 146], "data.bin]"),
    ] {
        assert_holds(&send_document(&stage, name, bytes).await, &["re: "]);
        assert_holds(stage.model.last_asked().last(), &["read this", "saved as uploads/", expected]);
    }
}

#[tokio::test]
async fn a_file_that_is_huge_corrupt_or_beyond_every_model_gets_its_cause_and_costs_no_call() {
    let mut stage = Stage::new().await;
    stage.write("caravan.yaml", format!("models: {{{}: {{takes: text}}}}", model::NAME));
    stage.start();
    for (name, bytes, cause) in [
        ("huge.txt", vec![b'x'; 21 << 20], "too big"),
        ("a.pdf", pdf("")[..200].into(), "damaged"),
        ("a.docx", word("<w:p></w:t>"), "damaged"),
        ("b.docx", b"no archive".to_vec(), "damaged"),
        ("scan.pdf", pdf("").into(), "its pages are pictures"),
        ("a.png", PNG.to_vec(), "takes pictures"),
        ("a.ogg", OGG.into(), "STT_MODEL"),
    ] {
        assert_holds(&send_document(&stage, name, bytes).await, &[name, cause]);
    }
    assert!(stage.model.bodies().is_empty());
}

#[tokio::test]
async fn a_photo_goes_to_a_model_that_sees_and_is_paid_for_in_one_turn_only() {
    let (mut stage, [deepseek]) = Stage::with_vendors([Vendor::DeepSeek], "routing: {chat: deepseek-v4-pro}").await;
    deepseek.answers([Answer::error(400, "not now")]);
    stage.start();
    let user = stage.telegram.private(FRIEND);
    user.send(json!({"photo": [stage.telegram.host(None, PNG)]}));
    user.sees("not now").await;
    let answer = user.ask("/retry", "re: [Attached").await.text;
    let sees = || (deepseek.last_body()["model"].clone(), deepseek.last_body().to_string().contains("data:image/png"));
    assert_eq!(sees(), (json!("deepseek-flash"), true));
    user.ask("thanks", "re: thanks").await;
    assert_eq!(sees(), (json!("deepseek-v4-pro"), false));
    user.ask(&using(json!([["read_file", {"filename": answer.split([' ', ']']).nth(5)}]])), "Tools used.").await;
    assert_eq!(sees(), (json!("deepseek-flash"), true));
}

#[tokio::test]
async fn a_voice_note_is_transcribed_and_answered_in_text_and_aloud() {
    let mut stage = Stage::new().await;
    stage.set("STT_MODEL", "ears").set("TTS_MODEL", "mouth").set("TTS_VOICE", "sage").start();
    let user = stage.telegram.private(FRIEND);
    user.ask("typed", "re: typed").await;
    user.send(json!({"voice": stage.telegram.host(None, format!("{OGG}what **now**"))}));
    user.sees("re: what now").await;
    stage.telegram.is_sent_files(1).await;
    stage.use_tool(&user, "speak", json!({"text": "hello"})).await;
    let sent = stage.telegram.is_sent_files(2).await.into_iter().map(|file| (file.method, file.bytes));
    assert_eq!(
        Vec::from_iter(sent),
        ["re: what now", "hello"].map(|words| ("sendVoice", format!("{OGG}sage: {words}").into_bytes()))
    );
    user.ask("/cost", "transcription").await;
}
