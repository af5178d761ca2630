//! The audience of such a run: it keeps the card current, puts questions to people, and delivers the result.

use std::sync::Arc;

use caravan_bots::Sender;
use caravan_bots::markdown::escape;
use jiff::Timestamp;
use tokio::sync::watch;

use super::{OPEN, Open, face};
use crate::agent::history::Exchange;
use crate::assistant::conclusion;
use crate::models::Message;
use crate::outbox::{Frame, Letter, Place};
use crate::pauses::{self, Pause};
use crate::route::Route;
use crate::runs::{Audience, Journal, Launch, Outcome, Playbook, Run, StepId};
use crate::services::Services;
use crate::store::Rider;
use crate::text::{one_line, say};
use crate::{operator, people, sessions};

struct Host {
    services: Arc<Services>,
    open: Open,
    playbook: Arc<dyn Playbook>,
    frames: Option<watch::Sender<Frame>>,
}

pub(super) fn launch(services: Arc<Services>, open: Open, journal: Journal, playbook: Arc<dyn Playbook>) {
    let frames = open.stage.route().map(|route| {
        let frames = watch::Sender::new(face::frame(route, &*playbook, journal.run(), open.run));
        services.outbox.show_card(route, open.run, frames.subscribe());
        frames
    });
    let (engine, policy) = (Arc::clone(&services.engine), Arc::clone(&playbook));
    engine.launch(Launch { journal, policy, audience: Box::new(Host { services, open, playbook, frames }) });
}

impl Host {
    fn end_in_chat(&self, route: &Route, run: &Run, outcome: &Outcome) -> Rider {
        let (services, id, playbook) = (Arc::clone(&self.services), self.open.run, &*self.playbook);
        let result = Letter::new(route, conclusion(run, outcome)).with_buttons(face::buttons(playbook, run, id));
        let card = face::card(route, &face::frame(route, playbook, run, id)).at(Place::Closing(id));
        // The answer leaves first. Where the card cannot be edited, the answer alone closes the run.
        let (first, card) = match services.bots.abilities(route).is_some_and(|abilities| abilities.edits) {
            true if *outcome == Outcome::Waiting => (card, None),
            true => (result, Some(card)),
            false => (result.at(Place::Closing(id)), None),
        };
        let answer = if let Outcome::Answered(text) = outcome { Some(Message::assistant(text)) } else { None };
        let exchange = playbook.is_remembered().then(|| Exchange {
            run: id,
            actor: run.brief.actor,
            at: Timestamp::now(),
            is_hidden: answer.is_none(),
            messages: [Message::User(format!("/{} {}", run.brief.kind, run.brief.goal))]
                .into_iter()
                .chain(answer)
                .collect(),
            verdict: None,
        });
        let (history, pause) =
            (route.history(), Pause::of(id, route.origin(run.brief.actor, Sender::default()), outcome));
        Arc::new(move |tx| {
            exchange.iter().try_for_each(|exchange| history.append(tx, exchange).map(drop))?;
            let first = pauses::note(tx, &services, pause.as_ref(), first.clone())?;
            [first].into_iter().chain(card.clone()).try_for_each(|letter| services.outbox.put(tx, letter))
        })
    }

    fn end_unseen(&self, outcome: &Outcome) -> Option<Rider> {
        let (services, id, owner) = (Arc::clone(&self.services), self.open.run, self.open.stage.owner());
        let outcome = matches!(outcome, Outcome::Paused(_)).then(|| outcome.clone())?;
        Some(Arc::new(move |tx| {
            let pause = Pause::of(id, sessions::origin(tx, owner, None)?, &outcome);
            pause.map_or(Ok(()), |pause| pauses::note_unseen(tx, &services, &pause))
        }))
    }
}

impl Audience for Host {
    fn is_in_chat(&self) -> bool {
        self.frames.is_some()
    }

    fn progressed(&self, run: &Run) {
        if let Some((frames, route)) = self.frames.as_ref().zip(self.open.stage.route()) {
            frames.send_replace(face::frame(route, &*self.playbook, run, self.open.run));
        }
    }

    /// In the run's chat, or else in its owner's own.
    fn pose(&self, run: &Run, gate: StepId) -> Option<Rider> {
        let (services, Open { run: id, stage }, language) =
            (Arc::clone(&self.services), self.open.clone(), run.brief.language);
        let (title, question) = (escape(&one_line(&run.brief.title)), self.playbook.question(run, gate));
        let actor = run.brief.actor;
        let text = format!("✋ **{title}** · {}\n\n{question}", say!(language, "card-waiting"));
        Some(Arc::new(move |tx| {
            let owner = people::known(tx, stage.owner())?;
            // An operator can be reached before they have ever written.
            let as_operator = operator::routes(tx, &services.bots)?.into_iter().find(|route| route.owner == owner.id);
            let in_group = people::known(tx, actor)?.groups.remove(&owner.id).map(|chat| owner.route_through(chat));
            let Some(route) = stage.route().cloned().or(owner.route()).or(as_operator).or(in_group) else {
                return Ok(());
            };
            let letter = Letter::new(&route, text.clone()).with_buttons(vec![face::gate_buttons(id, gate, language)]);
            services.outbox.put(tx, letter.at(Place::Interim))
        }))
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let shown = self
            .open
            .stage
            .route()
            .map_or_else(|| self.end_unseen(outcome), |route| Some(self.end_in_chat(route, run, outcome)));
        let (open, changes) = (self.open.clone(), [shown, self.playbook.closing(run)]);
        Arc::new(move |tx| {
            OPEN.remove(tx, open.stage.owner(), open.run)?;
            changes.iter().flatten().try_for_each(|change| change(tx))
        })
    }

    fn keeps_log(&self, _: &Run, _: &Outcome) -> bool {
        true
    }
}
