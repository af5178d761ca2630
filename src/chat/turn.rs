//! A turn in a chat: its text streams into the chat, and its end joins the history.

use std::sync::Arc;

use caravan_bots::Sender;
use jiff::Timestamp;

use super::call::Call;
use super::context;
use super::conversation::Turn;
use super::intake::{self, Intake};
use crate::agent::history::Exchange;
use crate::assistant::{self, Answering, Asking};
use crate::buttons::Action;
use crate::config::Answerer;
use crate::models::routing::Verdict;
use crate::models::{Listener, LiveText, Message, Order, Request, Wish};
use crate::outbox::{Letter, Place};
use crate::pauses;
use crate::people;
use crate::route::Origin;
use crate::runs::{Audience, Brief, Event, Journal, Launch, Outcome, Run, RunId};
use crate::store::{self, Rider};
use crate::text::say;
use crate::tools::{self, Scope};

/// What a turn answers.
struct Question {
    /// Whose rights its tools have.
    origin: Origin,
    intake: Intake,
    verdict: Verdict,
    wish: Wish,
    /// The position of an exchange that this one takes the place of.
    replaces: Option<u64>,
    /// The position of the last of the group's remarks that its text holds.
    talk_through: Option<u64>,
}

pub async fn answer(call: &Call) -> store::Result<Turn> {
    let Some(message) = call.message() else { return call.dismiss().await.map(|()| None) };
    let has_begun =
        |reader: &_| Ok(call.entry.is_recovered && Journal::load(reader, call.owner(), call.entry.id)?.is_some());
    if message.attachments.is_empty() || call.chats.store.read(has_begun).await? {
        return ask(call, Intake { is_spoken: message.is_spoken, ..message.text.clone().into() }).await;
    }
    // In a task of its own, so that commands are answered while files come down.
    let call = call.clone();
    let turn = call.chats.work.clone().spawn(async move {
        let asked = match intake::take_in(&call).await {
            Ok(intake) => ask(&call, intake).await,
            Err(why) => call.reply(why).await.map(|()| None),
        };
        match asked {
            Ok(turn) => drop(futures_util::future::OptionFuture::from(turn).await),
            Err(error) => call.report(&error).await,
        }
    });
    Ok(Some(turn))
}

async fn ask(call: &Call, intake: Intake) -> store::Result<Turn> {
    let read = call.chats.store.read(|reader| {
        Ok((context::for_turn(reader, call, &intake.text)?, assistant::choose(reader, &call.history(), &intake.text)?))
    });
    let ((text, talk_through), (verdict, wish)) = read.await?;
    start(
        call,
        Question {
            origin: call.origin(),
            intake: Intake { text, ..intake },
            verdict,
            wish,
            replaces: None,
            talk_through,
        },
        None,
    )
    .await
}

/// Answers an exchange's question afresh, or goes on from its log if that was kept.
pub async fn again(call: &Call, position: u64, exchange: Exchange, kept: Option<Journal>) -> store::Result<Turn> {
    let intake = exchange.messages.first().map(|message| message.text().to_owned()).unwrap_or_default().into();
    let (verdict, model) =
        (exchange.verdict.unwrap_or_default(), call.chats.store.read(|reader| call.history().pin(reader)).await?);
    let wish = Wish { class: verdict.class, model, ..Wish::default() };
    // Its tools have the rights of whoever asked, and not of whoever tries again.
    let asker = call.chats.store.read(|reader| people::known(reader, exchange.actor)).await?;
    let origin = match asker.id == call.entry.actor {
        true => call.origin(),
        false => {
            let alias = asker.aliases.iter().find(|alias| call.bot.gate.person(&alias.id) == **alias);
            let sender = Sender { id: alias.map(|alias| alias.id.clone()).unwrap_or_default(), ..Sender::default() };
            let sender = Sender { name: asker.name_in_group(&sender), ..sender };
            call.route().origin(asker.id, sender)
        }
    };
    start(call, Question { origin, intake, verdict, wish, replaces: Some(position), talk_through: None }, kept).await
}

/// A new run has its entry's id, and the entry stays in the inbox until the run ends, so a restart finds both.
async fn start(call: &Call, question: Question, kept: Option<Journal>) -> store::Result<Turn> {
    let (chats, owner, Question { origin, intake, verdict, wish, replaces, talk_through }) =
        (&call.chats, call.owner(), question);
    let agent = if let Answerer::Agent(id) = &call.bot.answerer { Some(id.clone()) } else { None };
    let read = chats.store.read(|reader| {
        let earlier = if call.entry.is_recovered { Journal::load(reader, owner, call.entry.id)? } else { None };
        let brief = match kept.as_ref().or(earlier.as_ref()) {
            Some(journal) => journal.run().brief.clone(),
            None => Brief {
                goal: intake.text.clone(),
                media: intake.media.clone(),
                wish: Wish { agent: agent.clone(), ..wish.clone() },
                actor: origin.actor,
                ..call.brief(reader)?
            },
        };
        let messages =
            [Message::User(brief.goal.clone())].into_iter().chain(brief.media.iter().cloned().map(Message::Media));
        let asking = Asking {
            origin: origin.clone(),
            scope: Scope { enabled: None, is_background: call.entry.job.is_some() },
            request: Request { messages: messages.collect(), ..Request::default() },
            remembers: true,
            replaces,
            verdict: Some(verdict.clone()),
        };
        Ok((Answering::new(reader, &chats.services, &brief, &asking)?, earlier, brief))
    });
    let (answering, earlier, brief) = read.await?;
    let mut journal = kept.or(earlier).unwrap_or_else(|| Journal::begin(owner, call.entry.id, brief));
    if journal.run().outcome.is_some() {
        journal.record(Event::Reopened { at: Timestamp::now() });
    } else if call.was_cut_off {
        journal.record(Event::Interrupted);
    }
    let (run, text) = (journal.id, LiveText::default());
    chats.outbox.show_answer(call.route(), run, text.subscribe());
    let audience = Box::new(Asker {
        call: call.clone(),
        answering: Arc::clone(&answering),
        run,
        text,
        talk_through,
        has_spoken: intake.is_spoken,
    });
    Ok(Some(chats.engine.launch(Launch { journal, policy: answering, audience })))
}

struct Asker {
    call: Call,
    answering: Arc<Answering>,
    run: RunId,
    text: LiveText,
    talk_through: Option<u64>,
    has_spoken: bool,
}

impl Audience for Asker {
    fn listener(&self) -> Arc<dyn Listener> {
        Arc::new(self.text.clone())
    }

    fn ended(&self, run: &Run, outcome: &Outcome) -> Rider {
        let (call, id, written) = (self.call.clone(), self.run, assistant::written(&self.text.borrow()).to_owned());
        let mut letter = call.letter(assistant::conclusion(run, outcome)).at(Place::Closing(id));
        let mut to_speak = None;
        match outcome {
            Outcome::Answered(text) if self.has_spoken => to_speak = Some(text.clone()),
            Outcome::Stopped if !written.is_empty() => letter.markdown = format!("{written} …\n\n{}", letter.markdown),
            Outcome::Failed(_) | Outcome::Parked => {
                letter.buttons = vec![vec![Action::Retry(id).button(&say!(call.language(), "button-retry"))]];
            }
            _ => {}
        }
        let (remember, talk_through) = (self.answering.remember(run, id, outcome, &written, false), self.talk_through);
        let pause = pauses::Pause::of(id, call.origin(), outcome);
        Arc::new(move |tx| {
            talk_through.map_or(Ok(()), |position| context::forget_talk(tx, call.route(), position))?;
            remember(tx)?;
            let letter = pauses::note(tx, &call.chats, pause.as_ref(), letter.clone())?;
            call.settle(tx, Some(letter))?;
            if let Some((call, text)) = to_speak.clone().map(|text| (call.clone(), text)) {
                tx.after_commit(move || drop(call.chats.work.clone().spawn(speak(call, text))));
            }
            Ok(())
        })
    }

    /// Trying again must not repeat a tool, nor lose a picture.
    fn keeps_log(&self, run: &Run, outcome: &Outcome) -> bool {
        match outcome {
            Outcome::Paused(_) => true,
            Outcome::Failed(_) | Outcome::Parked | Outcome::Stopped => {
                run.calls_made > 0 || !run.brief.media.is_empty()
            }
            Outcome::Answered(_) | Outcome::Waiting | Outcome::Abandoned(_) => false,
        }
    }
}

/// A voice note is answered aloud too, where a model is set for that.
async fn speak(call: Call, text: String) {
    let (chats, order) = (&call.chats, Order::alone(call.owner(), "speech"));
    if chats.models.chains.helpers.speaker.is_some()
        && chats.bots.abilities(call.route()).is_some_and(|abilities| abilities.files)
        && let Err(error) = tools::speak(chats, call.route(), &order, &text).await
    {
        let excuse = say!(call.language(), "speech-failed", cause = format!("{error:#}"));
        let _ = chats.outbox.send(Letter::new(call.route(), excuse).at(Place::Aside)).await;
    }
}
