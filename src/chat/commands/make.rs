//! `/oasis make`, `/team new` and `/world`: a model drafts a workflow, a team or a world, which is then offered for a tap.

use std::sync::Arc;

use super::{Command, offers};
use crate::chat::awaiting;
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::drafting::{Drafting, Heading, Subject};
use crate::models::{Listener, LiveText};
use crate::oasis::experts;
use crate::oasis::library::{self, Submission};
use crate::outbox::{Letter, Place};
use crate::pauses;
use crate::runs::{Audience, Brief, Event, Journal, Launch, MOST_RUNS_AT_ONCE, Outcome, Run};
use crate::store::{Rider, Tx};
use crate::teams::templates::Template;
use crate::text::say;
use crate::worlds::settings::Draft;
use crate::{assistant, topics};

/// Its entry stays in the inbox until the run ends, so a restart finds both.
pub async fn start(call: &Call, command: Command, description: &str) -> Granted<()> {
    let (chats, owner, id) = (&call.chats, call.owner(), call.entry.id);
    topics::check_question(description, &call.origin())?;
    if call.live_runs().iter().filter(|run| run.brief.cast.is_empty()).count() >= MOST_RUNS_AT_ONCE {
        return Err(Denial::Busy(say!(call.language(), "too-many-runs", limit = MOST_RUNS_AT_ONCE)));
    }
    let read = chats.store.read(|reader| {
        let brief = Brief { goal: description.to_owned(), ..call.brief(reader)? };
        let journal = Journal::load(reader, owner, id)?.unwrap_or_else(|| Journal::begin(owner, id, brief));
        Ok((journal, experts::all(reader, owner, call.language())?))
    });
    let (mut journal, experts) = read.await?;
    if call.was_cut_off {
        journal.record(Event::Interrupted);
    }
    let (entry, text) = (Arc::clone(&call.entry), LiveText::default());
    chats.store.write(move |tx| awaiting::stop_and_restate(tx, &entry)).await?;
    chats.outbox.show_answer(call.route(), id, text.subscribe());
    let subject = match command {
        Command::Team => Subject::Team,
        Command::World => Subject::World,
        _ => Subject::Workflow(experts),
    };
    let policy = Arc::new(Drafting { services: Arc::clone(&chats.services), subject });
    chats.engine.launch(Launch { journal, policy, audience: Box::new(Maker { call: call.clone(), command, text }) });
    Ok(())
}

struct Maker {
    call: Call,
    command: Command,
    text: LiveText,
}

fn offer_team(tx: &mut Tx, call: &Call, toml: &str) -> Granted<Letter> {
    let template = Template::parse(toml, crate::teams::KIND, call.language()).map_err(Denial::Invalid)?;
    Ok(offers::offer_team(tx, call.route(), template.without_commands())?)
}

fn offer_world(tx: &mut Tx, call: &Call, yaml: &str) -> Granted<Letter> {
    Ok(offers::offer_world(tx, call.route(), Draft::read(yaml, call.language())?)?)
}

fn offer_workflow(tx: &mut Tx, call: &Call, yaml: &str) -> Granted<Letter> {
    let (owner, heading) = (call.owner(), Heading::of(yaml));
    let name = library::unused_name(tx, owner, heading.name.as_deref().unwrap_or_default())?;
    let submission =
        Submission { name: &name, text: yaml, description: heading.description.as_deref(), is_by_model: true };
    let draft = library::check(tx, &call.chats, owner, call.language(), &submission)?;
    Ok(offers::offer_draft(tx, call.route(), draft)?)
}

impl Audience for Maker {
    fn listener(&self) -> Arc<dyn Listener> {
        self.text.take_back();
        Arc::new(self.text.clone())
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (call, outcome, trouble) = (self.call.clone(), outcome.clone(), assistant::without_hint(run, outcome));
        let offer = match self.command {
            Command::Team => offer_team,
            Command::World => offer_world,
            _ => offer_workflow,
        };
        Arc::new(move |tx| {
            let letter = match &outcome {
                Outcome::Answered(file) => match offer(tx, &call, file) {
                    Err(Denial::Store(error)) => return Err(error),
                    offered => offered.unwrap_or_else(|denial| call.letter(denial.explain(call.language()))),
                },
                Outcome::Paused(cap) => pauses::ask_for_refused(tx, &call.chats, call.owner(), *cap)
                    .map(|()| call.letter(trouble.clone()))?,
                _ => call.letter(trouble.clone()),
            };
            call.settle(tx, Some(letter.at(Place::Closing(call.entry.id))))
        })
    }

    fn keeps_log(&self, _: &Run, _: &Outcome) -> bool {
        false
    }
}
