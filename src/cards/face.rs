//! How a run looks in a chat.

use caravan_bots::markdown::escape;
use caravan_bots::{Button, Keyboard};

use crate::assistant::conclusion;
use crate::buttons::{Action, CanvasPress, OasisPress};
use crate::outbox::{Frame, Letter};
use crate::route::Route;
use crate::runs::{Offer, Outcome, Playbook, Run, RunId, Status, StepId};
use crate::text::{Language, one_line, say, shorten};

const MOST_MARKS: usize = 12;
const LONGEST_NAME: usize = 40;

pub(super) fn frame(route: &Route, playbook: &dyn Playbook, run: &Run, id: RunId) -> Frame {
    let language = run.brief.language;
    let phase = match &run.outcome {
        None => playbook.phase(run),
        Some(Outcome::Answered(_)) => say!(language, "card-done"),
        Some(Outcome::Paused(_)) => say!(language, "card-paused"),
        Some(Outcome::Waiting) => say!(language, "card-waiting"),
        Some(Outcome::Stopped) => say!(language, "card-stopped"),
        Some(Outcome::Failed(_) | Outcome::Parked | Outcome::Abandoned(_)) => say!(language, "card-failed"),
    };
    let mark = |step: StepId| match run.status(step) {
        Status::Finished { .. } => "✅",
        Status::Failed(_) | Status::Skipped(_) => "❌",
        Status::Open if run.gates().any(|gate| gate == step) => "✋",
        Status::Open if run.outcome.is_some() => "⏹",
        Status::Open if run.ready().contains(&step) => "✍️",
        Status::Open => "⏳",
    };
    let latest = run.current_round(MOST_MARKS);
    let steps = run.obstacles().take_while(|&step| step < latest.start).take(MOST_MARKS).chain(latest.clone());
    let marks = Vec::from_iter(
        steps.map(|step| format!("{} {}", mark(step), escape(&shorten(&run.agent(step).name, LONGEST_NAME)))),
    );
    let mut buttons = if run.outcome.is_none() { buttons(playbook, run, id) } else { vec![vec![posts(id, language)]] };
    // The canvas shows a person what is theirs, and nothing of a group's.
    if let Some(row) = buttons.first_mut().filter(|_| !route.chat.is_group) {
        row.push(CanvasPress::Open(Some(id)).button(&say!(language, "button-canvas")));
    }
    Frame {
        body: format!(
            "{} **{}** · {phase}\n{}",
            playbook.emblem(),
            escape(&one_line(&run.brief.title)),
            marks.join("  ")
        ),
        cost: run.usage.describe(language),
        since: run.since,
        buttons,
    }
}

pub(super) fn card(route: &Route, frame: &Frame) -> Letter {
    Letter::new(route, frame.markdown()).with_buttons(frame.buttons.clone())
}

fn posts(id: RunId, language: Language) -> Button {
    Action::Posts(id).button(&say!(language, "button-posts"))
}

pub fn gate_buttons(id: RunId, gate: StepId, language: Language) -> Vec<Button> {
    vec![
        Action::Decide(id, gate, true).button(&say!(language, "button-approve")),
        Action::Decide(id, gate, false).button(&say!(language, "button-decline")),
    ]
}

/// All that can be done with the run as it stands.
pub fn buttons(playbook: &dyn Playbook, run: &Run, id: RunId) -> Keyboard {
    let (language, offers) = (run.brief.language, playbook.offers(run));
    let mut first = match &run.outcome {
        None => vec![Action::Stop(id).button(&say!(language, "button-stop"))],
        Some(Outcome::Waiting) => run.gates().next().map(|gate| gate_buttons(id, gate, language)).unwrap_or_default(),
        Some(Outcome::Failed(_) | Outcome::Stopped | Outcome::Parked) if !offers.contains(&Offer::Mend) => {
            vec![Action::Retry(id).button(&say!(language, "button-resume"))]
        }
        Some(_) => Vec::new(),
    };
    let (mut second, oasis) = (Vec::new(), |press, label: String| Action::Oasis(press).button(&label));
    for offer in offers {
        match offer {
            Offer::Mend => first.extend([
                Action::Retry(id).button(&say!(language, "button-retry")),
                Action::Skip(id).button(&say!(language, "button-skip")),
            ]),
            Offer::FollowUp => first.push(oasis(OasisPress::FollowUp(id), say!(language, "button-follow-up"))),
            Offer::Rerun => second.push(oasis(OasisPress::Steps(id), say!(language, "button-rerun"))),
            Offer::Discuss => second.push(oasis(OasisPress::Switch(id), say!(language, "button-discuss"))),
            Offer::Execute => second.push(oasis(OasisPress::Switch(id), say!(language, "button-execute"))),
        }
    }
    first.push(posts(id, language));
    [first, second].into_iter().filter(|row| !row.is_empty()).collect()
}

/// The whole run, as Markdown.
pub fn transcript(playbook: &dyn Playbook, run: &Run) -> String {
    let heading = [format!("# {}", one_line(&run.brief.title)), run.brief.goal.clone()];
    let heading = heading.into_iter().take(if run.brief.goal == run.brief.title { 1 } else { 2 });
    let result = run.outcome.iter().map(|outcome| format!("---\n\n{}", conclusion(run, outcome)));
    Vec::from_iter(heading.chain(playbook.posts(run)).chain(result)).join("\n\n") + "\n"
}
