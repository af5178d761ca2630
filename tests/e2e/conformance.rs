//! One suite, run on every channel.

use std::time::Duration;

use base64::prelude::*;
use serde_json::json;

use crate::support::model::Piece;
use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Telegram,
    Qq,
    OneBot,
    Terminal,
}

/// The operator's private chat on one channel, set to English.
struct Visit {
    stage: Stage,
    channel: Channel,
    /// What the terminal showed before a restart.
    scrollback: String,
}

impl Visit {
    async fn begin(channel: Channel) -> Self {
        let mut stage = Stage::new().await;
        match channel {
            Channel::Telegram => &mut stage,
            Channel::Qq => stage.unset("TELEGRAM_BOT_TOKEN").with_qq(),
            Channel::OneBot => stage.unset("TELEGRAM_BOT_TOKEN").with_onebot(),
            Channel::Terminal => stage.unset("TELEGRAM_BOT_TOKEN"),
        };
        let mut visit = Self { stage, channel, scrollback: String::new() };
        visit.start().await;
        visit.ask("/settings en", "Language: English").await;
        visit
    }

    async fn start(&mut self) {
        let (greetings, connections) = (self.stage.qq.world().greetings.len(), self.stage.onebot.world().connections);
        self.stage.start_with(if self.channel == Channel::Terminal { &[] } else { &["serve"] });
        match self.channel {
            Channel::Qq => drop(self.stage.qq.is_greeted(greetings + 1).await),
            Channel::OneBot => self.stage.onebot.is_connected(connections + 1).await,
            Channel::Telegram | Channel::Terminal => {}
        }
    }

    fn kill(&mut self) {
        self.scrollback += &self.stage.process().output();
        self.stage.kill();
    }

    fn say(&mut self, text: &str) {
        match self.channel {
            Channel::Telegram => drop(self.stage.telegram.private(OPERATOR).say(text)),
            Channel::Qq => self.stage.qq.private(qq::OPERATOR).say(text),
            Channel::OneBot => drop(self.stage.onebot.private(OPERATOR).say(text)),
            Channel::Terminal => drop(self.stage.process().type_lines(&[text])),
        }
    }

    fn screen(&mut self) -> String {
        match self.channel {
            Channel::Telegram => self.stage.telegram.private(OPERATOR).texts().join("\n\n"),
            Channel::Qq => self.stage.qq.private(qq::OPERATOR).texts().join("\n\n"),
            Channel::OneBot => self.stage.onebot.private(OPERATOR).texts().join("\n\n"),
            Channel::Terminal => self.scrollback.clone() + &self.stage.process().output(),
        }
    }

    /// Does something, and waits until `needle` shows once more.
    async fn expect(&mut self, needle: &str, act: impl FnOnce(&mut Self)) {
        let before = self.screen().matches(needle).count();
        act(self);
        until(|| {
            let screen = self.screen();
            (screen.matches(needle).count() > before).then_some(()).ok_or_else(|| format!("no {needle:?} in {screen}"))
        })
        .await;
    }

    async fn ask(&mut self, text: &str, needle: &str) {
        self.expect(needle, |visit| visit.say(text)).await;
    }

    /// Presses the latest button that has this label, or replies with its number.
    fn choose(&mut self, label: &str) {
        let has_it = |buttons: &[(String, String)]| buttons.iter().any(|(shown, _)| shown.contains(label));
        match self.channel {
            Channel::Telegram => {
                let seat = self.stage.telegram.private(OPERATOR);
                seat.press(seat.shown().iter().rfind(|shown| has_it(&shown.buttons)).unwrap(), label);
            }
            Channel::Qq => {
                let seat = self.stage.qq.private(qq::OPERATOR);
                seat.press(seat.shown().iter().rfind(|shown| has_it(&shown.buttons)).unwrap(), label);
            }
            Channel::OneBot | Channel::Terminal => {
                let screen = self.screen();
                let (before, _) = screen.rsplit_once(&format!("] {label}")).unwrap();
                self.say(before.rsplit_once('[').unwrap().1);
            }
        }
    }
}

async fn chats(channel: Channel) {
    let mut visit = Visit::begin(channel).await;
    visit.ask("你好 🐪 <b> & 2*3", "re: 你好 🐪 <b> & 2*3").await;
    visit.ask("again", "re: again").await;
    assert_eq!(visit.stage.model.last_asked().contents("user"), ["你好 🐪 <b> & 2*3", "again"]);
}

async fn delivers_a_long_answer_whole(channel: Channel) {
    let mut visit = Visit::begin(channel).await;
    let line = |number| {
        if number % 200 < 150 {
            format!("- **w{number}x** 骆驼商队 `Vec<T>` snake_case\n")
        } else {
            format!("let w{number}x = 1;\n")
        }
    };
    let block = |start: usize| {
        format!(
            "{}\n```rust\n{}```\n\n",
            (start..start + 150).map(line).collect::<String>(),
            (start + 150..start + 200).map(line).collect::<String>()
        )
    };
    visit.stage.model.answers([Answer::text(&((0..800).step_by(200).map(block).collect::<String>() + "The end."))]);
    visit.ask("long", "The end.").await;
    let screen = visit.screen();
    let numbers = screen.split('w').filter_map(|word| word.split_once('x')?.0.parse::<usize>().ok());
    assert_eq!(numbers.collect::<Vec<_>>(), Vec::from_iter(0..800));
    assert_eq!(screen.matches("骆驼商队 Vec<T> snake_case").count(), 600);
}

async fn answers_each_simple_command(channel: Channel) {
    let mut visit = Visit::begin(channel).await;
    for (command, reply) in [
        ("/help", "/oasis — Put a question"),
        ("/rule Be brief", "Rule added: Be brief"),
        ("/new", "fresh conversation"),
        ("/status", "Rules: 1"),
        ("/settings", "Language: English"),
        ("/remind in 5 hours tea", "It is set"),
        ("/jobs", "· tea"),
        ("/memory save I like tea", "Noted"),
        ("/memory", "I like tea"),
        ("/sessions", "Nothing has been said"),
        ("/link", "send this to me from your other account"),
        ("/people", "operator"),
        ("/invite", if channel == Channel::Terminal { "no bot to invite" } else { "admits one person" }),
    ] {
        visit.ask(command, reply).await;
    }
    assert!(visit.stage.model.asked().is_empty());
}

async fn runs_steers_stops_and_retries(channel: Channel) {
    let mut visit = Visit::begin(channel).await;
    visit.stage.model.answers([Answer::never()]);
    visit.ask("/team Plan a trip", "planning").await;
    visit.stage.model.is_asked(1).await;
    visit.ask("/steer by train", "Noted").await;
    visit.ask("/stop", "Stopped.").await;
    visit.ask("/retry", "The report is ready.").await;
    assert_holds(&visit.stage.model.last_asked().all(), &["by train", "work of Writer"]);
    visit.ask("／ｏａｓｉｓ　Open?", "The verdict is yes.").await;
}

async fn takes_buttons_or_numbers(channel: Channel) {
    let mut visit = Visit::begin(channel).await;
    visit.ask("/rule Be brief\tplease", "Rule added").await;
    visit.ask("/rule", "1. Be brief please").await;
    visit.expect("no rules yet", |visit| visit.choose("Remove Be brief")).await;
    visit.ask("/oasis Open?", "The verdict is yes.").await;
    visit.expect("Critic in round 2", |visit| visit.choose("Posts")).await;
}

async fn turns_a_stranger_away(channel: Channel) {
    let Visit { stage, .. } = Visit::begin(channel).await;
    match channel {
        Channel::Telegram => drop(stage.telegram.private(STRANGER).ask("hi", "Your id is 900").await),
        Channel::Qq => drop(stage.qq.private(qq::STRANGER).ask("hi", "你的 ID 是 DD04").await),
        Channel::OneBot => drop(stage.onebot.private(STRANGER).ask("hi", "你的 ID 是 900").await),
        // Only whoever holds the home folder is ever at the terminal, and nobody else can sit down beside them.
        Channel::Terminal => assert_holds(&stage.run(&[]).fails().await, &["already running"]),
    }
    assert!(stage.model.asked().is_empty());
}

async fn outlives_a_kill(channel: Channel) {
    let mut visit = Visit::begin(channel).await;
    visit.stage.model.script(|asked| match asked.role() {
        Role::Chat | Role::Moderator => Answer::never(),
        _ => Answer::usual(asked).after(Piece::Sleep(Duration::from_millis(20))),
    });
    visit.say("/oasis Open?");
    visit.say("are you there?");
    visit.stage.model.is_asked(10).await;
    visit.kill();
    visit.stage.model.answers([]);
    visit.start().await;
    let ends = ["re: are you there?", "The verdict is yes."];
    until(|| {
        Some(visit.screen()).filter(|screen| ends.iter().all(|end| screen.contains(end))).ok_or_else(|| visit.screen())
    })
    .await;
    visit.ask("/status", "Nothing is running").await;
    assert_eq!((ends.map(|end| visit.screen().matches(end).count()), visit.stage.model.asked().len()), ([1, 1], 12));
}

async fn asks_for_approval_across_a_kill(channel: Channel) {
    let mut visit = Visit::begin(channel).await;
    let call = json!([["run_command", {"command": "expr 6 '*' 7", "outside_sandbox": true}]]);
    visit.ask(&using(call), "outside any sandbox").await;
    visit.kill();
    visit.start().await;
    visit.expect("Tools used.", |visit| visit.choose("Once")).await;
    assert_eq!(
        (visit.stage.model.last_asked().results(), visit.stage.model.asked().len()),
        (vec!["42\n[exit code 0]".to_owned()], 2)
    );
}

async fn carries_a_file_both_ways(channel: Channel) {
    const CONTENT: &str = "content of note";
    let mut visit = Visit::begin(channel).await;
    let send = |Visit { stage, .. }: &mut Visit| match channel {
        Channel::Telegram => drop(
            stage.telegram.private(OPERATOR).send(json!({"document": stage.telegram.host(Some("a b.txt"), CONTENT)})),
        ),
        Channel::Qq => {
            let file =
                json!({"content_type": "file", "filename": "a b.txt", "url": format!("{}/storage/note", stage.qq.url)});
            stage.qq.dispatch(stage.qq.private(qq::OPERATOR).message(json!({"attachments": [file]})));
        }
        Channel::OneBot => {
            stage.onebot.world().file = BASE64_STANDARD.encode(CONTENT);
            stage.onebot.private(OPERATOR).send(json!([{"type": "file", "data": {"file": "a b.txt", "file_id": "7"}}]));
        }
        Channel::Terminal => {
            stage.write("a b.txt", CONTENT);
            let dropped = format!("'{}'", stage.path("a b.txt").display());
            stage.process().type_lines(&[&dropped]);
        }
    };
    visit.expect("re: [End of the file]", send).await;
    assert_holds(visit.stage.model.last_asked().last(), &["a_b.txt", CONTENT]);
    let calls =
        json!([["write_file", {"filename": "out.txt", "content": "back"}], ["send_file", {"filename": "out.txt"}]]);
    visit.ask(&using(calls), "Tools used.").await;
    let sent = match (channel, &visit.stage) {
        (Channel::Telegram, stage) => stage.telegram.is_sent_files(1).await.remove(0).bytes,
        (Channel::Qq, stage) => {
            stage.qq.private(qq::OPERATOR).shown().into_iter().find_map(|shown| shown.file).unwrap().bytes
        }
        (Channel::OneBot, stage) => BASE64_STANDARD.decode(&stage.onebot.world().file).unwrap(),
        (Channel::Terminal, stage) => {
            std::fs::read(stage.model.last_asked().results()[1].split_once("It is at ").unwrap().1).unwrap()
        }
    };
    assert_eq!(sent, b"back");
}

macro_rules! on_every_channel {
    ($($case:ident),*) => {$(
        mod $case {
            on_every_channel!($case: telegram = Telegram, qq = Qq, onebot = OneBot, terminal = Terminal);
        }
    )*};
    ($case:ident: $($name:ident = $channel:ident),*) => {$(
        #[tokio::test]
        async fn $name() {
            super::$case(super::Channel::$channel).await;
        }
    )*};
}

on_every_channel!(
    chats,
    delivers_a_long_answer_whole,
    answers_each_simple_command,
    runs_steers_stops_and_retries,
    takes_buttons_or_numbers,
    turns_a_stranger_away,
    outlives_a_kill,
    asks_for_approval_across_a_kill,
    carries_a_file_both_ways
);
