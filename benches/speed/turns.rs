//! The gateway's own time, from a message to its answer, with a model that takes none.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::measure::{median, milliseconds};
use crate::support::{Answer, Asked, Role, Stage, using};

const SAMPLES: i64 = 60;
/// Long enough for every channel's pacing to have room again.
const REST: Duration = Duration::from_millis(120);

#[derive(Clone, Copy, Debug)]
enum Channel {
    Telegram,
    Qq,
    OneBot,
}

struct Bench {
    stage: Stage,
    posts: mpsc::UnboundedReceiver<(Instant, String)>,
    users: std::ops::RangeFrom<i64>,
}

impl Bench {
    async fn start() -> Self {
        let mut stage = Stage::new().await;
        let users = (1..2000).map(|user| user.to_string()).collect::<Vec<_>>().join(",");
        stage.with_qq().with_onebot();
        for platform in ["TELEGRAM", "QQ", "ONEBOT"] {
            stage.set(&format!("{platform}_ALLOWED_USERS"), &users);
        }
        let (sender, posts) = mpsc::unbounded_channel();
        let note = move |body: &Value| drop(sender.send((Instant::now(), body.to_string())));
        let [telegram, qq, onebot] = [note.clone(), note.clone(), note];
        stage.telegram.trap(move |method, body| (method == "sendmessage").then(|| telegram(body)).and(None));
        stage.qq.trap(move |call, body| call.ends_with("/messages").then(|| qq(body)).and(None));
        stage.onebot.trap(move |call| call.get("echo").map(|_| onebot(call)).and(None));
        stage.model.script(answer);
        stage.start();
        stage.qq.is_connected().await;
        stage.onebot.is_connected(1).await;
        Self { stage, posts, users: 1.. }
    }

    async fn time(&mut self, channel: Channel, user: i64, text: &str, needle: &str) -> Duration {
        tokio::time::sleep(REST).await;
        while self.posts.try_recv().is_ok() {}
        let started = Instant::now();
        match channel {
            Channel::Telegram => drop(self.stage.telegram.private(user).say(text)),
            Channel::Qq => self.stage.qq.private(&user.to_string()).say(text),
            Channel::OneBot => drop(self.stage.onebot.private(user).say(text)),
        }
        loop {
            let (at, body) = self.posts.recv().await.unwrap();
            if body.contains(needle) {
                return at - started;
            }
        }
    }

    /// The channels take turns, so that they meet the same noise.
    async fn compare(&mut self, name: &str, samples: i64, earlier: &[&str], text: &str, needle: &str) {
        let mut times = [Channel::Telegram, Channel::Qq, Channel::OneBot].map(|channel| (channel, Vec::new()));
        for _ in 0..samples {
            let user = self.users.next().unwrap();
            for (channel, times) in &mut times {
                for text in earlier {
                    self.time(*channel, user, text, needle).await;
                }
                times.push(self.time(*channel, user, text, needle).await);
            }
        }
        let medians = times.map(|(_, times)| median(times.into_iter().map(milliseconds)));
        let cells = medians.map(|median| format!("{median:.1}"));
        println!("| {name} | {} | {:.2} |", cells.join(" | "), medians[1] / medians[0]);
    }
}

/// `write N` gets N kilobytes of Markdown, in pieces of 64 bytes.
fn answer(asked: &Asked) -> Answer {
    match asked.last().strip_prefix("write ").filter(|_| asked.role() == Role::Chat) {
        Some(size) => {
            let line = "-\u{a0}**Item**\u{a0}with\u{a0}`code`\u{a0}and\u{a0}some\u{a0}more\u{a0}plain\u{a0}words.\n ";
            Answer::text(&format!("Opening {}", line.repeat(size.parse::<usize>().unwrap() * 1000 / line.len())))
        }
        None if asked.role() == Role::Chat && !asked.last().contains("[[") => Answer::text("Answered."),
        None => Answer::usual(asked),
    }
}

pub async fn run() {
    let mut bench = Bench::start().await;
    println!("| Median, ms | Telegram | QQ | OneBot | QQ ÷ Telegram |\n|---|---|---|---|---|");
    bench.compare("A greeting", SAMPLES, &[], "hello", "Answered").await;
    bench.compare("`/rule`", SAMPLES / 3, &[], "/rule Be brief", "Be brief").await;
    bench.compare("`/oasis`, 9 model calls", SAMPLES / 3, &[], "/oasis Open?", "The verdict").await;
    bench.compare("`/team`, 4 model calls", SAMPLES / 3, &[], "/team Plan", "The report").await;
    for (name, call) in [
        ("A turn that writes a file", json!(["write_file", {"filename": "a", "content": "b"}])),
        ("A turn that runs `true` in the sandbox", json!(["run_command", {"command": "true"}])),
    ] {
        bench.compare(name, SAMPLES / 3, &[], &using(json!([call])), "Tools used").await;
    }
    bench.compare("`/remind`", SAMPLES / 3, &[], "/remind in 9 hours tea", "tea").await;
    let long = "骆驼".repeat(1900);
    bench.compare("A turn after 57 KB of history", SAMPLES / 10, &[long.as_str(); 5], "hello", "Answered").await;
    bench.compare("First part of a 4 KB answer", SAMPLES / 10, &[], "write 4", "Opening").await;
    bench.compare("First part of a 40 KB answer", 3, &[], "write 40", "Opening").await;
    bench.compare("First part of a 400 KB answer", 1, &[], "write 400", "Opening").await;
}
