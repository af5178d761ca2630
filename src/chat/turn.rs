//! A turn in a chat: its text streams into the chat, and its end joins the history.

use std::sync::Arc;

use jiff::Timestamp;

use super::action::Action;
use super::call::Call;
use super::conversation::Turn;
use super::{context, pauses};
use crate::agent::history::Exchange;
use crate::assistant::{self, OneAnswer};
use crate::config::Answerer;
use crate::models::routing::Verdict;
use crate::models::{Listener, LiveText, Message, Request, Wish};
use crate::outbox::Place;
use crate::runs::{Audience, Brief, Event, Journal, Launch, Outcome, Run, RunId};
use crate::store::{self, Rider};
use crate::text::say;

/// What a turn answers.
struct Question {
    text: String,
    verdict: Verdict,
    wish: Wish,
    /// The position of an exchange that this one takes the place of.
    replaces: Option<u64>,
    /// The position of the last of the group's remarks that `text` holds.
    talk_through: Option<u64>,
}

pub async fn answer(call: &Call) -> store::Result<Turn> {
    let Some(message) = call.message() else { return call.dismiss().await.map(|()| None) };
    if message.text.is_empty() && !message.attachments.is_empty() {
        return call.reply(say!(call.language(), "no-media")).await.map(|()| None);
    }
    let read = call.chats.store.read(|reader| {
        let (text, talk_through) = context::for_turn(reader, call, message)?;
        let (verdict, wish) = assistant::choose(reader, &call.history(), &message.text)?;
        Ok(Question { text, verdict, wish, replaces: None, talk_through })
    });
    start(call, read.await?, None).await
}

/// Answers an exchange's question afresh, or goes on from its log if that was kept.
pub async fn again(call: &Call, position: u64, exchange: Exchange, kept: Option<Journal>) -> store::Result<Turn> {
    let text = exchange.messages.first().map(|message| message.text().to_owned()).unwrap_or_default();
    let (verdict, model) =
        (exchange.verdict.unwrap_or_default(), call.chats.store.read(|reader| call.history().pin(reader)).await?);
    let wish = Wish { class: verdict.class, model, agent: None };
    start(call, Question { text, verdict, wish, replaces: Some(position), talk_through: None }, kept).await
}

/// A new run has its entry's id, and the entry stays in the inbox until the run ends, so a restart finds both.
async fn start(call: &Call, question: Question, kept: Option<Journal>) -> store::Result<Turn> {
    let (chats, owner) = (&call.chats, call.owner());
    let read = chats.store.read(|reader| {
        let earlier = if call.entry.is_recovered { Journal::load(reader, owner, call.entry.id)? } else { None };
        Ok((earlier, call.brief(reader)?, call.history().window(reader, question.replaces)?))
    });
    let (earlier, brief, history) = read.await?;
    let agent = if let Answerer::Agent(id) = &call.bot.answerer { Some(id.clone()) } else { None };
    let brief = Brief { goal: question.text, wish: Wish { agent, ..question.wish }, ..brief };
    let mut journal = kept.or(earlier).unwrap_or_else(|| Journal::begin(owner, call.entry.id, brief));
    if journal.run().outcome.is_some() {
        journal.record(Event::Reopened { at: Timestamp::now() });
    } else if call.was_cut_off {
        journal.record(Event::Interrupted);
    }
    let (brief, person) =
        (&journal.run().brief, (!call.route().chat.is_group).then_some(call.entry.sender.name.as_str()));
    let (system, messages) = (assistant::system_prompt(chats, brief, person), vec![Message::User(brief.goal.clone())]);
    let policy = Arc::new(OneAnswer(Request { system, history, messages, ..Request::default() }));
    let (run, text) = (journal.id, LiveText::default());
    chats.outbox.show_answer(call.route(), run, text.subscribe());
    let Question { verdict, replaces, talk_through, .. } = question;
    let audience = Box::new(Asker { call: call.clone(), run, text, verdict, replaces, talk_through });
    Ok(Some(chats.engine.launch(Launch { journal, policy, audience })))
}

struct Asker {
    call: Call,
    run: RunId,
    text: LiveText,
    verdict: Verdict,
    replaces: Option<u64>,
    talk_through: Option<u64>,
}

impl Audience for Asker {
    fn listener(&self) -> Arc<dyn Listener> {
        Arc::new(self.text.clone())
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (call, id, written) = (self.call.clone(), self.run, self.text.borrow().trim().to_owned());
        let mut letter = call.letter(assistant::conclusion(run, outcome)).at(Place::Closing(id));
        match outcome {
            Outcome::Stopped if !written.is_empty() => letter.markdown = format!("{written} …\n\n{}", letter.markdown),
            Outcome::Failed(_) | Outcome::Parked => {
                letter.buttons = vec![vec![Action::Retry(id).button(&say!(call.language(), "button-retry"))]];
            }
            _ => {}
        }
        let (answer, is_hidden) = assistant::remembered(run, outcome, &written);
        let messages = [Message::User(run.brief.goal.clone())].into_iter().chain(answer).collect();
        let exchange =
            Exchange { run: id, actor: run.brief.actor, messages, is_hidden, verdict: Some(self.verdict.clone()) };
        let (replaces, talk_through, pause) =
            (self.replaces, self.talk_through, pauses::Pause::of(run, id, call.route(), outcome));
        Arc::new(move |tx| {
            let history = call.history();
            replaces.map_or(Ok(()), |position| history.remove(tx, position))?;
            talk_through.map_or(Ok(()), |position| context::forget_talk(tx, call.route(), position))?;
            history.append(tx, &exchange)?;
            let letter = pauses::note(tx, &call.chats, pause.as_ref(), letter.clone())?;
            call.settle(tx, Some(letter))
        })
    }

    fn keeps_log(&self, outcome: &Outcome) -> bool {
        matches!(outcome, Outcome::Paused(_))
    }
}
