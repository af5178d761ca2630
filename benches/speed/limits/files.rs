//! The limits on files: in a message, in the canvas, from a worker, and in an export.

use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{MB, Trials, cap, check};
use crate::support::nats::Nats;
use crate::support::{Api, OPERATOR, Stage};

const PICTURE: usize = 3750 << 10;

fn picture(size: usize) -> Vec<u8> {
    let mut bytes = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec();
    bytes.resize(size, 0);
    bytes
}

fn word_that_unpacks_to(megabytes: usize) -> Vec<u8> {
    let (mut archive, spaces) = (zip::ZipWriter::new(Cursor::new(Vec::new())), vec![b' '; MB]);
    archive.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(b"<w:t>Camels</w:t>").unwrap();
    (0..megabytes).for_each(|_| archive.write_all(&spaces).unwrap());
    archive.finish().unwrap().into_inner()
}

async fn in_a_message(trials: &mut Trials) {
    type Case = (&'static str, usize, &'static str, fn() -> Vec<u8>, &'static str);
    const CASES: [Case; 7] = [
        ("Files in a message: 10 of 20 MB", 10, "a.txt", || vec![b'x'; 20 * MB], "re: "),
        ("Files in a message: 11", 11, "a.txt", || vec![b'x'; MB], "more than 10 files"),
        ("A file of 50 MB from Telegram's own server", 1, "a.txt", || vec![b'x'; 50 * MB], "too big"),
        ("Pictures: 10 of 3750 KB", 10, "a.png", || picture(PICTURE), "re: "),
        ("A picture of one byte more", 1, "a.png", || picture(PICTURE + 1), "a.png"),
        ("A Word file that unpacks to 199 MB", 1, "a.docx", || word_that_unpacks_to(199), "re: "),
        ("A Word file that unpacks to 2000 MB", 1, "a.docx", || word_that_unpacks_to(2000), "more than 200 MB"),
    ];
    for (name, count, file, bytes, answer) in CASES {
        let send = async |stage: &Stage, _: &Api| {
            let (user, document) = (stage.telegram.private(OPERATOR), stage.telegram.host(Some(file), bytes()));
            (0..count).for_each(|_| _ = user.send(json!({"media_group_id": "1", "document": document})));
            user.sees(answer).await;
            check(stage.model.asked().len() == usize::from(answer == "re: "), stage.model.asked().len())
        };
        trials.run(name, send).await;
    }
}

async fn through_the_canvas(trials: &mut Trials) {
    for (count, is_taken) in [(10, true), (11, false)] {
        let send = async |_: &Stage, api: &Api| {
            let files = Vec::from_iter((0..count).map(|number| format!("{number}.txt")));
            for file in &files {
                let request = api.request(reqwest::Method::PUT, &format!("/api/file?path={file}"));
                request.body(vec![b'x'; 32 * MB]).send().await.unwrap().error_for_status().unwrap();
            }
            let got = api.post("/api/sessions/a/messages", json!({"text": "Read", "files": files})).await;
            check((got.status < 300) == is_taken, got.raw)
        };
        trials.run(&format!("Files in the canvas: {count} of 32 MB"), send).await;
    }
}

async fn from_a_worker(trials: &mut Trials) {
    let bring = async |stage: &Stage, nats: &Nats| {
        let script = "#!/bin/sh\nfor n in $(seq 10 21); do head -c 50000000 /dev/urandom >$n.bin; done; echo Made.\n";
        stage.write("worker-bin/maker", script);
        std::fs::set_permissions(stage.path("worker-bin/maker"), std::fs::Permissions::from_mode(0o755)).unwrap();
        let member = "[[template.agents]]\nname = 'ann'\ncommand = ['maker']\non = 'far'\n";
        let template = format!("[template]\nbackend = 'subprocess'\n[template.leader]\nname = 'lead'\n{member}");
        stage.write("templates/makers.toml", template);
        let (worker, user) =
            (nats.worker(stage, "one", "--label far --allow maker").await, stage.telegram.private(OPERATOR));
        cap(&worker);
        user.ask("/team new makers", "now goes to makers").await;
        let told = user.ask("@ann make", "Made.").await.text;
        stage.telegram.is_sent_files(10).await;
        check(told.contains("20.bin, 21.bin"), told)
    };
    trials.run_with_nats("Files from a worker: 10 of 12, of 50 MB", bring).await;
}

async fn in_an_export(trials: &mut Trials) {
    for (megabytes, answer) in [(19, None), (21, Some("20 MB")), (2000, Some("20 MB"))] {
        let export = async |stage: &Stage, _: &Api| {
            let user = stage.telegram.private(OPERATOR);
            let mut file = std::fs::File::create(stage.workspace_of(&user).await.join("noise")).unwrap();
            file.write_all(&Vec::from_iter((0..megabytes.min(21) * MB).map(|_| fastrand::u8(..)))).unwrap();
            file.set_len((megabytes * MB) as u64).unwrap();
            user.say("/memory export");
            match answer {
                Some(answer) => drop(user.sees(answer).await),
                None => drop(stage.telegram.is_sent_files(1).await),
            }
            Ok(())
        };
        trials.run(&format!("An export of {megabytes} MB in a chat"), export).await;
    }
}

pub async fn run(trials: &mut Trials) {
    in_a_message(trials).await;
    through_the_canvas(trials).await;
    from_a_worker(trials).await;
    in_an_export(trials).await;
}
