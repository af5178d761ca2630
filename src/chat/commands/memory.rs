//! `/memory`: shows, searches, adds to, forgets and exports what this chat's owner has.

use anyhow::Result;
use caravan_bots::markdown::escape;
use caravan_bots::{Media, MediaKind};

use super::{Command, first_word};
use crate::agent::memory::Mentions;
use crate::buttons::Action;
use crate::chat::call::Call;
use crate::chat::{awaiting, context};
use crate::models::Order;
use crate::outbox::Letter;
use crate::store;
use crate::text::say;
use crate::upkeep::export;

const MOST_SHOWN: usize = 3000;
const LARGEST_EXPORT_MB: usize = 20;

#[derive(Clone, Copy)]
enum Verb {
    Search,
    Save,
    Forget,
}

const VERBS: [(&str, &str, Verb); 5] = [
    ("search", "搜索", Verb::Search),
    ("save", "保存", Verb::Save),
    ("remember", "记住", Verb::Save),
    ("forget", "忘记", Verb::Forget),
    ("forget", "忘掉", Verb::Forget),
];

pub async fn show_or_do(call: &Call, text: &str) -> store::Result<()> {
    let (word, after_word) = first_word(text);
    if ["export", "导出"].contains(&&*word) && after_word.trim().is_empty() {
        return match send_export(call).await.transpose() {
            Some(letter) => finish(call, letter, None).await,
            None => call.dismiss().await,
        };
    }
    let named = VERBS.into_iter().find_map(|(english, chinese, verb)| {
        Some((verb, text.strip_prefix(chinese).or((word == english).then_some(after_word))?.trim()))
    });
    let (verb, words) = named.unwrap_or((Verb::Search, text));
    if !matches!(verb, Verb::Search)
        && let Err(refusal) = call.may_manage().await
    {
        return call.reply(refusal).await;
    }
    let held = matches!(verb, Verb::Forget).then(|| words.to_owned());
    let letter = match verb {
        _ if words.is_empty() => show(call).await,
        Verb::Search => search(call, words).await,
        Verb::Save => call
            .chats
            .memory
            .save(call.owner(), words)
            .await
            .map(|_| call.letter(say!(call.language(), "memory-saved"))),
        Verb::Forget => offer_to_forget(call, words).await,
    };
    finish(call, letter, held.filter(|words| !words.is_empty())).await
}

/// `held` is what the letter offers to forget.
async fn finish(call: &Call, letter: Result<Letter>, held: Option<String>) -> store::Result<()> {
    let letter = letter
        .unwrap_or_else(|error| call.letter(say!(call.language(), "memory-failed", cause = format!("{error:#}"))));
    call.commit(move |tx, call| {
        match held.clone().filter(|_| !letter.buttons.is_empty()) {
            None => awaiting::stop(tx, &call.entry)?,
            held => awaiting::start(tx, &call.entry, Command::Memory, held)?,
        }
        Ok(letter.clone())
    })
    .await
}

async fn show(call: &Call) -> Result<Letter> {
    let (language, notes) = (call.language(), call.chats.memory.shown(call.owner()).await?);
    let surplus = notes.trim().chars().count().saturating_sub(MOST_SHOWN);
    let latest: String = (surplus > 0).then_some('…').into_iter().chain(notes.trim().chars().skip(surplus)).collect();
    let notes = if latest.is_empty() {
        say!(language, "memory-none")
    } else {
        format!("{}\n{}", say!(language, "memory-heading"), escape(&latest))
    };
    let letter = call.letter(format!("{notes}\n\n{}", say!(language, "memory-how")));
    Ok(letter.with_buttons(vec![vec![Action::Ask(Command::Memory).button(&say!(language, "button-search"))]]))
}

/// Returns the refusal, if there is one.
async fn send_export(call: &Call) -> Result<Option<Letter>> {
    let (services, language, refusal) = (&call.chats.services, call.language(), |text| Ok(Some(call.letter(text))));
    if call.route().chat.is_group {
        return refusal(say!(language, "private-only"));
    }
    if !services.bots.abilities(call.route()).is_some_and(|abilities| abilities.files) {
        return refusal(say!(language, "export-no-files"));
    }
    let Some(bytes) = export::in_memory(services, call.owner(), LARGEST_EXPORT_MB << 20).await? else {
        return refusal(say!(language, "export-too-large", limit = LARGEST_EXPORT_MB));
    };
    let file = Media { kind: MediaKind::File, name: "caravan-export.zip".to_owned(), bytes };
    services.outbox.send_file(call.route(), file).await.map(|()| None)
}

async fn search(call: &Call, words: &str) -> Result<Letter> {
    let hits = call.chats.memory.search(&Order::alone(call.owner(), "memory"), words).await?;
    let lines: Vec<String> =
        hits.iter().map(|hit| format!("**{}** {}", escape(&hit.source), escape(&hit.text))).collect();
    Ok(call.letter(if lines.is_empty() { say!(call.language(), "memory-not-found") } else { lines.join("\n\n") }))
}

async fn offer_to_forget(call: &Call, words: &str) -> Result<Letter> {
    let language = call.language();
    Ok(match call.chats.memory.mentions(call.owner(), words, None).await? {
        Mentions { lines: 0, exchanges: 0, .. } => call.letter(say!(language, "memory-not-found")),
        Mentions { lines, exchanges, examples } => call
            .letter(
                examples
                    .iter()
                    .fold(say!(language, "memory-forget", lines = lines, exchanges = exchanges), |text, example| {
                        format!("{text}\n- {}", escape(example))
                    }),
            )
            .with_buttons(vec![vec![
                Action::Forget(call.entry.id).button(&say!(language, "button-forget")),
                Action::Cancel.button(&say!(language, "button-cancel")),
            ]]),
    })
}

pub async fn forget(call: &Call, asked: u64) -> store::Result<()> {
    let awaited = call.chats.store.read(|reader| awaiting::get(reader, &call.entry)).await?;
    let Some(words) = awaited
        .filter(|awaited| awaited.after == asked && awaited.command == Command::Memory)
        .and_then(|awaited| awaited.held)
    else {
        return call.reply(say!(call.language(), "nothing-to-cancel")).await;
    };
    let owner = call.owner();
    call.chats.store.write(move |tx| context::forget_all_talk(tx, owner)).await?;
    let forgotten = call.chats.memory.mentions(call.owner(), &words, Some(crate::cards::erase_ended)).await;
    finish(call, forgotten.map(|_| call.letter(say!(call.language(), "memory-forgotten")).at(call.in_place())), None)
        .await?;
    // The words were held until now.
    call.chats.store.write(|tx| tx.shred()).await
}
