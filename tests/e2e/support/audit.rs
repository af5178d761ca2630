//! Watches what the stand-ins see across kills, for work that is paid for twice, shown twice, or shown to the wrong owner.
//!
//! Each piece of work carries a [`job`] mark. Each answer of the model holds a nonce of its own, so whatever quotes
//! that proves that its step had finished.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde_json::json;

use super::telegram::Shown;
use super::{Answer, Asked, Role, Stage, client};

/// A job, who takes the turn, and how many results of tools it has had.
type Step = (String, Role, usize);

pub fn job(chat: i64, number: usize) -> String {
    format!("job{}x{number}", chat.unsigned_abs())
}

fn owner_of(job: &str) -> Option<u64> {
    job.strip_prefix("job")?.split_once('x')?.0.parse().ok()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|each: char| !each.is_ascii_alphanumeric())
}

pub fn jobs_in(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    words(text).filter(|word| owner_of(word).is_some())
}

#[derive(Default)]
pub struct Findings {
    pub faults: Vec<String>,
    pub calls: usize,
    /// Results that went out again, because a kill fell between their send and its record.
    pub resent: usize,
    step_of: HashMap<String, Step>,
    finished: HashMap<Step, String>,
    results: HashSet<String>,
    last_in_chat: HashMap<i64, String>,
    in_doubt: Vec<String>,
}

impl Findings {
    /// Notes the nonces in `text`, which only `owner` may have written or be shown.
    fn read(&mut self, owner: u64, text: &str) {
        for word in words(text) {
            let step = self.step_of.get(word);
            if owner_of(step.map_or(word, |(job, ..)| job)).is_some_and(|other| other != owner) {
                self.faults.push(format!("{word} leaked to {owner}: {text}"));
            }
            if let Some(step) = step
                && self.finished.entry(step.clone()).or_insert_with(|| word.to_owned()) != word
            {
                self.faults.push(format!("{step:?} has two results"));
            }
        }
    }

    fn note_shown(&mut self, Shown { chat, text, edits, .. }: &Shown) {
        // An answer that is still being written.
        if text.ends_with(" …") {
            return;
        }
        self.read(chat.unsigned_abs(), text);
        if text.starts_with("result") && !self.results.insert(text.clone()) {
            match self.in_doubt.iter().position(|doubted| doubted == text) {
                Some(place) => (_, self.resent) = (self.in_doubt.swap_remove(place), self.resent + 1),
                None => self.faults.push(format!("{text:?} was repeated")),
            }
        }
        if *edits == 0 {
            self.last_in_chat.insert(*chat, text.clone());
        }
    }
}

#[derive(Clone)]
pub struct Audit(Arc<Mutex<Findings>>);

impl Audit {
    pub fn of(stage: &Stage) -> Self {
        let audit = Self(Arc::default());
        let watcher = audit.clone();
        stage.telegram.watch(move |shown| watcher.findings().note_shown(shown));
        audit
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.0.lock()
    }

    /// Work ends in `result <job> <nonce>`.
    pub fn answer(&self, asked: &Asked) -> Answer {
        let said = asked.contents("user").join(" ");
        let Some(job) = jobs_in(&said).next_back() else { return Answer::text("Noted.") };
        let (mut findings, step) = (self.findings(), (job.to_owned(), asked.role(), asked.results().len()));
        findings.calls += 1;
        let nonce = format!("nonce{}", findings.calls);
        if findings.finished.contains_key(&step) {
            findings.faults.push(format!("{step:?} was sent to the model after it had finished"));
        }
        findings.read(owner_of(job).unwrap(), &asked.all());
        findings.step_of.insert(nonce.clone(), step.clone());
        match step {
            (_, Role::Expert { .. }, _) => Answer::text(&json!({"content": nonce}).to_string()),
            (_, Role::Leader { round: 1 }, _) => Answer::delegate(&[("writer", &nonce), ("planner", &nonce)]),
            (_, Role::Member(_), _) => Answer::text(&nonce),
            (_, Role::Chat, 0) if asked.names_tools() => Answer::usual(asked),
            _ => Answer::text(&format!("result {job} {nonce}")),
        }
    }

    pub async fn kill(&self, stage: &mut Stage) {
        stage.kill();
        // The stand-ins share our thread, and serve in order. So by now they have read all that the dead process sent.
        for url in [&stage.model.url, &stage.telegram.url] {
            client().get(format!("{url}/models")).send().await.unwrap();
        }
        // A send is recorded before the chat's next one leaves, so only the last can be unrecorded.
        let findings = &mut *self.findings();
        findings.in_doubt.extend(findings.last_in_chat.drain().map(|(_, text)| text));
    }
}
