//! What the assistant remembers, and the rules that it is given.

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Acting, Answer, Body, DONE, Done};
use crate::agent::memory::{Hit, Mentions};
use crate::agent::rules::{self, Addition, Book, MOST_CHARACTERS, MOST_RULES};
use crate::denial::Denial;
use crate::models::Order;
use crate::store::{self, OwnerId, Reader};
use crate::teams::roster::check_text;
use crate::text::say;

const LONGEST_QUERY: usize = 1000;

#[derive(Deserialize, ToSchema)]
pub struct MemoryQuery {
    query: String,
}

/// Searches the notes and all past conversations.
#[utoipa::path(post, path = "/api/memory/search", request_body = MemoryQuery, responses((status = OK, body = [Hit])))]
pub async fn search(acting: Acting, Body(MemoryQuery { query }): Body<MemoryQuery>) -> Answer<Vec<Hit>> {
    check_text("query", &query, 0..=LONGEST_QUERY, acting.origin.language)?;
    let hits = acting.services().memory.search(&Order::alone(acting.origin.owner, "memory"), &query).await;
    Ok(Json(hits.map_err(Denial::of_error)?))
}

#[derive(Deserialize, ToSchema)]
pub struct Forgetting {
    words: String,
    /// Without it, nothing is changed.
    erase: bool,
}

/// Counts the lines of notes and the exchanges that hold some words, and may erase them for good.
#[utoipa::path(post, path = "/api/memory/forget", request_body = Forgetting, responses((status = OK, body = Mentions)))]
pub async fn forget(acting: Acting, Body(Forgetting { words, erase }): Body<Forgetting>) -> Answer<Mentions> {
    check_text("words", words.trim(), 1..=LONGEST_QUERY, acting.origin.language)?;
    let eraser = erase.then_some(crate::cards::erase_ended as _);
    Ok(Json(acting.services().memory.mentions(acting.origin.owner, &words, eraser).await.map_err(Denial::of_error)?))
}

#[derive(Serialize, ToSchema)]
pub struct Rule {
    id: String,
    text: String,
}

fn listing(reader: &impl Reader, owner: OwnerId) -> store::Result<Vec<Rule>> {
    let rules = rules::list(reader, &Book::of_chat(owner))?;
    Ok(rules.into_iter().map(|(id, text)| Rule { id: id.to_string(), text }).collect())
}

/// Lists the rules that every agent of the caller's is given.
#[utoipa::path(get, path = "/api/rules", responses((status = OK, body = [Rule])))]
pub async fn rules(acting: Acting) -> Answer<Vec<Rule>> {
    Ok(Json(acting.services().store.read(|reader| listing(reader, acting.origin.owner)).await?))
}

#[derive(Deserialize, ToSchema)]
pub struct NewRules {
    /// One a line.
    text: String,
}

/// Adds those that are new, and lists them all.
#[utoipa::path(post, path = "/api/rules", request_body = NewRules, responses((status = OK, body = [Rule])))]
pub async fn add_rules(acting: Acting, Body(NewRules { text }): Body<NewRules>) -> Answer<Vec<Rule>> {
    let (owner, language, wanted) = (acting.origin.owner, acting.origin.language, rules::split(&text));
    let add = acting.services().store.try_write(move |tx| match rules::add(tx, &Book::of_chat(owner), &wanted)? {
        Addition::Added(_) | Addition::AlreadyThere => Ok(listing(tx, owner)?),
        Addition::NoRoom => {
            Err(Denial::Invalid(say!(language, "rule-no-room", characters = MOST_CHARACTERS, rules = MOST_RULES)))
        }
    });
    Ok(Json(add.await?))
}

/// Removes a rule, if the caller has it.
#[utoipa::path(delete, path = "/api/rules/{id}", responses((status = NO_CONTENT)))]
pub async fn remove_rule(acting: Acting, Path(id): Path<String>) -> Done {
    let book = Book::of_chat(acting.origin.owner);
    let remove = acting.services().store.write(move |tx| {
        let found = rules::list(tx, &book)?.into_iter().find(|(known, _)| known.to_string() == id);
        found.map_or(Ok(()), |(id, _)| rules::remove(tx, &book, id))
    });
    remove.await?;
    DONE
}
