//! A chat turn: a run of one step, whose text streams into the chat and whose end joins the history.

use std::sync::Arc;

use jiff::Timestamp;

use super::action::Action;
use super::call::Call;
use super::context;
use super::conversation::Turn;
use crate::agent::history::Exchange;
use crate::agent::prompt;
use crate::config::Answerer;
use crate::models::{LiveText, Message, Request};
use crate::outbox::Place;
use crate::runs::{Audience, Brief, Event, Journal, Launch, Next, Outcome, Policy, Run, Status, Step, StepId};
use crate::store::{self, Rider};
use crate::text::{say, shorten};

pub const KIND: &str = "chat";
const LONGEST_TITLE: usize = 80;

/// What a turn answers.
pub struct Question {
    pub text: String,
    /// The position of an exchange that this one takes the place of.
    pub replaces: Option<u64>,
    /// The position of the last of the group's remarks that `text` holds.
    pub talk_through: Option<u64>,
}

pub async fn answer(call: &Call) -> store::Result<Turn> {
    let Some(message) = call.message() else { return call.dismiss().await.map(|()| None) };
    if message.text.is_empty() && !message.attachments.is_empty() {
        return call.reply(say!(call.language(), "no-media")).await.map(|()| None);
    }
    let (text, talk_through) = call.chats.store.read(|reader| context::for_turn(reader, call, message)).await?;
    start(call, Question { text, replaces: None, talk_through }).await
}

/// The run has its entry's id, and the entry stays in the inbox until the run ends, so a restart finds both.
pub async fn start(call: &Call, question: Question) -> store::Result<Turn> {
    let (chats, owner, id) = (&call.chats, call.owner(), call.entry.id);
    let read = chats.store.read(|reader| {
        let earlier = if call.entry.is_recovered { Journal::load(reader, owner, id)? } else { None };
        Ok((earlier, call.rules(reader)?, call.history().window(reader, question.replaces)?))
    });
    let (earlier, rules, history) = read.await?;
    let mut journal = earlier.unwrap_or_else(|| Journal::begin(owner, id, brief(call, KIND, "", question.text, rules)));
    if call.was_cut_off {
        journal.record(Event::Interrupted);
    }
    let mut system = match call.route().chat.is_group {
        true => prompt!(chats.prompts, "chat/group"),
        false => prompt!(chats.prompts, "chat/private", name = call.entry.sender.name),
    };
    if let Answerer::Agent { persona } = &call.bot.answerer {
        system += &format!("\n\n{}", prompt!(chats.prompts, "chat/persona", persona = persona));
    }
    let policy = Arc::new(OneAnswer { system: chats.prompts.with_rules(system, &journal.run().brief.rules), history });
    let text = LiveText::default();
    chats.outbox.show_answer(call.route(), id, text.subscribe());
    let audience =
        Box::new(Asker { call: call.clone(), text, replaces: question.replaces, talk_through: question.talk_through });
    Ok(Some(chats.engine.launch(Launch { journal, policy, audience })))
}

/// The brief of a run that starts from this call, so far without a cast.
pub fn brief(call: &Call, kind: &str, title: &str, goal: String, rules: Vec<String>) -> Brief {
    Brief {
        kind: kind.to_owned(),
        title: shorten(title, LONGEST_TITLE),
        goal,
        rules,
        cast: Vec::new(),
        actor: call.entry.actor,
        conversation: call.route().conversation(),
        language: call.language(),
        started_at: Timestamp::now(),
    }
}

/// The Markdown that ends a run, whatever became of it.
pub fn conclusion(run: &Run, outcome: &Outcome) -> String {
    let language = run.brief.language;
    match outcome {
        Outcome::Answered(text) if run.replies().last().is_some_and(|(_, reply)| reply.is_cut_off) => {
            format!("{text}\n\n{}", say!(language, "cut-off"))
        }
        Outcome::Answered(text) => text.clone(),
        Outcome::Failed(failure) => format!("⚠️ {}\n\n{}", failure.explain(language), say!(language, "retry-hint")),
        Outcome::Stopped => say!(language, "stopped"),
        Outcome::Parked => say!(language, "parked"),
    }
}

struct OneAnswer {
    system: String,
    history: Vec<Vec<Message>>,
}

impl Policy for OneAnswer {
    fn next(&self, run: &Run) -> Option<Next> {
        match run.steps().next().map(|step| run.status(step)) {
            None => Some(Next::Steps(vec![Step::default()])),
            Some(Status::Open) => None,
            Some(Status::Finished { reply, .. }) => Some(Next::End(Outcome::Answered(reply.text.clone()))),
            Some(Status::Failed(failure)) => Some(Next::End(Outcome::Failed(failure.clone()))),
        }
    }

    fn request(&self, run: &Run, _: StepId) -> Request {
        let messages = vec![Message::User(run.brief.goal.clone())];
        Request { system: self.system.clone(), history: self.history.clone(), messages, tools: Vec::new() }
    }
}

struct Asker {
    call: Call,
    text: LiveText,
    replaces: Option<u64>,
    talk_through: Option<u64>,
}

impl Audience for Asker {
    fn live_text(&self) -> LiveText {
        self.text.clone()
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (call, id) = (self.call.clone(), self.call.entry.id);
        let mut letter = call.letter(conclusion(run, outcome)).at(Place::Closing(id));
        let mut exchange = Exchange {
            run: id,
            actor: run.brief.actor,
            messages: vec![Message::User(run.brief.goal.clone())],
            is_hidden: false,
        };
        let written = self.text.borrow().trim().to_owned();
        match outcome {
            Outcome::Answered(text) => exchange.messages.push(Message::assistant(text)),
            Outcome::Stopped if written.is_empty() => exchange.is_hidden = true,
            Outcome::Stopped => {
                letter.markdown = format!("{written} …\n\n{}", letter.markdown);
                exchange.messages.push(Message::assistant(&written));
            }
            Outcome::Failed(failure) => exchange.is_hidden = failure.blames_the_message(),
            Outcome::Parked => exchange.is_hidden = true,
        }
        if matches!(outcome, Outcome::Failed(_) | Outcome::Parked) {
            letter.buttons = vec![vec![Action::Retry(id).button(&say!(call.language(), "button-retry"))]];
        }
        let (replaces, talk_through) = (self.replaces, self.talk_through);
        Arc::new(move |tx| {
            let history = call.history();
            replaces.map_or(Ok(()), |position| history.remove(tx, position))?;
            talk_through.map_or(Ok(()), |position| context::forget_talk(tx, call.route(), position))?;
            history.append(tx, &exchange)?;
            call.settle(tx, Some(letter.clone()))
        })
    }

    fn keeps_log(&self) -> bool {
        false
    }
}
