//! A thousand people for half an hour, under kills, provider faults and channel outages. It fails if anything is lost,
//! paid for twice or leaked, or if memory or open files creep. `SOAK_MINUTES` and `SOAK_SEED` vary it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::json;

use crate::measure::{median, milliseconds, quantile, resident_megabytes};
use crate::support::audit::{Audit, job, jobs_in};
use crate::support::model::{self, Piece};
use crate::support::{Answer, Mishap, Model, Stage, using};

const PEOPLE: i64 = 1000;
const GROUPS: i64 = 20;
/// With cards and results, about half of what Telegram lets a bot send.
const MESSAGE_EVERY: Duration = Duration::from_millis(100);
const FLOODER: i64 = 5000;
/// For the last reminder, and for what the last outage has held up.
const TIME_TO_FINISH: Duration = Duration::from_secs(180);
const MOST_GROWTH: f64 = 1.1;

/// The stretches of the soak, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// With faults and outages too.
    Kills,
    /// From here on one process lives, so that a leak would show.
    Faults,
    Calm,
    Flood,
    FaultsAgain,
}

impl Phase {
    fn at(share_of_time: f64) -> Self {
        match share_of_time {
            ..0.4 => Self::Kills,
            ..0.7 => Self::Faults,
            ..0.8 => Self::Calm,
            ..0.87 => Self::Flood,
            _ => Self::FaultsAgain,
        }
    }

    fn has_faults(self) -> bool {
        !matches!(self, Self::Calm | Self::Flood)
    }
}

/// What the stand-ins and the crowd share.
struct Tally {
    phase: Phase,
    random: Rng,
    channel_down_until: Instant,
    provider_down_until: Instant,
    /// Jobs with no result yet. A private greeting has when it was sent, and in which phase.
    owed: HashMap<String, Option<(Instant, Phase)>>,
    milliseconds: BTreeMap<Phase, Vec<f64>>,
    counts: BTreeMap<&'static str, usize>,
}

impl Tally {
    fn count(&mut self, what: &'static str) {
        *self.counts.entry(what).or_default() += 1;
    }

    fn provider_fault(&mut self) -> Option<Answer> {
        let is_down = Instant::now() < self.provider_down_until;
        let fault = match self.random.u8(..100) {
            _ if is_down => Answer::error(503, "Service unavailable"),
            _ if !self.phase.has_faults() => return None,
            0 => Answer::error(500, "Internal error"),
            1 => Answer::Raw(429, ("retry-after", "1".to_owned()), "Slow down".to_owned()),
            2 => Answer::Stream(Answer::words("This breaks ")),
            _ => return None,
        };
        self.count("model calls failed");
        Some(fault)
    }

    fn channel_fault(&mut self) -> Option<Mishap> {
        let is_down = Instant::now() < self.channel_down_until;
        let fault = match self.random.u8(..200) {
            _ if is_down => Mishap::refuse(502, "Bad Gateway"),
            0 if self.phase.has_faults() => Mishap::wait(2),
            _ => return None,
        };
        self.count("Telegram calls refused");
        Some(fault)
    }

    fn note_result(&mut self, text: &str) {
        let result = jobs_in(text).next().filter(|_| text.starts_with("result") || text.contains("⏰ job"));
        if let Some((sent, phase)) = result.and_then(|job| self.owed.remove(job)).flatten() {
            self.milliseconds.entry(phase).or_default().push(milliseconds(sent.elapsed()));
        }
    }
}

struct Soak {
    stage: Stage,
    fallback: Model,
    audit: Audit,
    tally: Arc<Mutex<Tally>>,
    random: Rng,
    jobs: usize,
}

impl Soak {
    async fn start(seed: u64) -> Self {
        let (mut stage, fallback, mut random) = (Stage::new().await, Model::start().await, Rng::with_seed(seed));
        stage.set("TELEGRAM_ALLOWED_USERS", &format!("{:?}", Vec::from_iter(chats().chain([FLOODER]))));
        stage.set("LLM_FALLBACK_BASE_URL", &fallback.url).set("LLM_FALLBACK_API_KEY", model::KEY);
        stage.set("LLM_FALLBACK_MODEL", model::NAME);
        // The operator is told of each failover.
        stage.telegram.private(1);
        let (audit, now) = (Audit::of(&stage), Instant::now());
        let tally = Arc::new(Mutex::new(Tally {
            phase: Phase::Kills,
            random: random.fork(),
            channel_down_until: now,
            provider_down_until: now,
            owed: HashMap::new(),
            milliseconds: BTreeMap::new(),
            counts: BTreeMap::new(),
        }));
        for (model, is_faulty) in [(&stage.model, true), (&fallback, false)] {
            let (audit, tally) = (audit.clone(), Arc::clone(&tally));
            model.script(move |asked| {
                let mut tally = tally.lock();
                // Slow enough that a kill finds calls under way, but for where the gateway's own time is measured.
                let delay = if tally.phase.has_faults() { tally.random.u64(..1000) } else { 0 };
                let fault = is_faulty.then(|| tally.provider_fault()).flatten();
                fault.unwrap_or_else(|| audit.answer(asked)).after(Piece::Sleep(Duration::from_millis(delay)))
            });
        }
        let (faults, results) = (Arc::clone(&tally), Arc::clone(&tally));
        stage.telegram.trap(move |_, _| faults.lock().channel_fault());
        stage.telegram.watch(move |shown| {
            if !shown.text.ends_with(" …") {
                results.lock().note_result(&shown.text)
            }
        });
        stage.start();
        Self { stage, fallback, audit, tally, random, jobs: 0 }
    }

    fn say_something(&mut self) {
        let (person, is_in_group) = (self.random.i64(1..=PEOPLE), self.random.u8(..100) < 3);
        let chat = if is_in_group { group(person % GROUPS) } else { person };
        self.jobs += 1;
        let job = job(chat, self.jobs);
        let (kind, text) = match self.random.u8(..100) {
            _ if is_in_group => ("turns in groups", format!("@caravan_bot {job}")),
            0..3 => ("panels", format!("/oasis {job}")),
            3..6 => ("teams", format!("/team {job}")),
            6..8 => ("reminders", format!("/remind in 1 minute {job}")),
            8..10 => ("scheduled turns", format!("/remind in 1 minute /ask {job}")),
            10..15 => ("turns that save a note", using(json!([["memory_save", {"text": job}]]))),
            15..20 => ("turns that search", using(json!([["memory_search", {"query": job}]]))),
            _ => ("plain turns", job.clone()),
        };
        let mut tally = self.tally.lock();
        let timing = (kind == "plain turns").then(|| (Instant::now(), tally.phase));
        tally.count(kind);
        tally.owed.insert(job, timing);
        self.stage.telegram.in_group(chat, person).say(&text);
    }

    /// Called once a second.
    async fn make_trouble(&mut self, phase: Phase) {
        let lasting = Instant::now() + Duration::from_secs(self.random.u64(5..15));
        match (phase, self.random.u8(..120)) {
            (Phase::Kills, 0..5) => {
                self.audit.kill(&mut self.stage).await;
                self.stage.start();
                self.tally.lock().count("kills");
            }
            (_, 5) if phase.has_faults() => {
                let mut tally = self.tally.lock();
                tally.channel_down_until = lasting;
                tally.count("channel outages");
            }
            (_, 6) if phase.has_faults() => {
                let mut tally = self.tally.lock();
                tally.provider_down_until = lasting;
                tally.count("provider outages");
            }
            _ => {}
        }
    }

    fn flood(&self, messages: usize) {
        for _ in 0..messages {
            self.stage.telegram.private(FLOODER).say(&"flood ".repeat(100));
            self.tally.lock().count("messages of the flood");
        }
    }

    /// Resident megabytes, and open files.
    fn footprint(&mut self) -> (f64, usize) {
        (
            resident_megabytes(&mut self.stage),
            std::fs::read_dir(format!("/proc/{}/fd", self.stage.process().pid())).unwrap().count(),
        )
    }

    /// Returns the footprint at each second since the last kill.
    async fn run(&mut self, length: Duration) -> Vec<(f64, usize)> {
        let (started, mut footprints) = (Instant::now(), Vec::new());
        let mut ticks = tokio::time::interval(MESSAGE_EVERY);
        for tick in 1..=length.div_duration_f64(MESSAGE_EVERY) as u32 {
            ticks.tick().await;
            let phase = Phase::at(started.elapsed().div_duration_f64(length));
            let before = std::mem::replace(&mut self.tally.lock().phase, phase);
            self.say_something();
            if phase == Phase::Flood {
                self.flood(if before == phase { 5 } else { 2000 });
            }
            if tick % 10 == 0 {
                self.make_trouble(phase).await;
                footprints.extend((phase != Phase::Kills).then(|| self.footprint()));
                [&self.stage.model, &self.fallback].into_iter().for_each(Model::forget);
                self.stage.telegram.forget_calls();
            }
            if tick % 600 == 0 {
                let ((megabytes, files), owed) = (self.footprint(), self.tally.lock().owed.len());
                let store = std::fs::metadata(self.stage.path("caravan.redb")).unwrap().len() >> 20;
                println!(
                    "{:2} min, {phase:?}: {megabytes:.1} MB, {files} files, store {store} MB, {owed} owed",
                    tick / 600
                );
            }
        }
        footprints
    }

    /// Returns what is still owed, with the end of its chat.
    async fn finish(&self) -> Vec<String> {
        self.tally.lock().phase = Phase::Calm;
        let started = Instant::now();
        while !self.tally.lock().owed.is_empty() && started.elapsed() < TIME_TO_FINISH {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        let (shown, owed) = (self.stage.telegram.shown(), Vec::from_iter(self.tally.lock().owed.keys().cloned()));
        let chat_of = |owed: &String| chats().find(|&chat| owed.starts_with(job(chat, 0).trim_end_matches('0')));
        let texts =
            |chat| Vec::from_iter(shown.iter().filter(|shown| Some(shown.chat) == chat).map(|shown| &shown.text));
        owed.iter().map(|owed| format!("{owed} is lost: {:?}", texts(chat_of(owed)))).collect()
    }
}

fn group(number: i64) -> i64 {
    -10_000 - number
}

fn chats() -> impl Iterator<Item = i64> {
    (1..=PEOPLE).chain((0..GROUPS).map(group))
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

pub async fn run() {
    let mut soak = Soak::start(setting("SOAK_SEED", 1)).await;
    let footprints = soak.run(Duration::from_mins(setting("SOAK_MINUTES", 30))).await;
    let lost = soak.finish().await;
    let (tally, findings) = (soak.tally.lock(), soak.audit.findings());
    println!("{} jobs, {} model calls answered, {:#?}", soak.jobs, findings.calls, tally.counts);
    println!(
        "{} lost, {} faults, {} results sent again after a kill",
        lost.len(),
        findings.faults.len(),
        findings.resent
    );
    for phase in [Phase::Calm, Phase::Flood] {
        let [median, tail] = [0.5, 0.95].map(|share| quantile(tally.milliseconds[&phase].iter().copied(), share));
        println!("A plain turn, {phase:?}: {median:.1} ms; 19 in 20 within {tail:.1} ms");
    }
    // The first third fills the caches.
    let thirds = Vec::from_iter(
        footprints
            .chunks(footprints.len().div_ceil(3))
            .map(|third| (median(third.iter().map(|each| each.0)), median(third.iter().map(|each| each.1 as f64)))),
    );
    println!("Megabytes and open files, by thirds of the last life: {thirds:.1?}");
    assert_eq!([lost, findings.faults.clone()].concat(), Vec::<String>::new());
    assert!(thirds[2].0 <= thirds[1].0 * MOST_GROWTH, "memory creeps");
    assert!(thirds[2].1 <= thirds[0].1.max(thirds[1].1) * MOST_GROWTH, "open files creep");
}
