//! One world's members in SQLite's FTS5, cut into words as memory is. It is rebuilt if it is lost.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, params};

use super::Sort;
use crate::agent::memory::{sqlite, words};
use crate::people::credentials::fingerprint;
use crate::store::{OwnerId, Reader};
use crate::worlds::members::{self, Enrolled, Membership, Status};
use crate::worlds::profile::{Fact, MOST_FIELDS, Value};
use crate::worlds::world::World;

/// A row of `facts` is a membership's id times this, plus a field's place in the form.
const ROWS_EACH: i64 = MOST_FIELDS as i64;
const MOST_TERMS: usize = 64;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS members (id INTEGER PRIMARY KEY, person TEXT, likes INTEGER, conversations INTEGER);
    CREATE TABLE IF NOT EXISTS mark (revision INTEGER, schema_version INTEGER);
    CREATE VIRTUAL TABLE IF NOT EXISTS facts
        USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
";

/// What is looked for. Each that a member has is a point.
#[derive(Clone)]
pub struct Term {
    text: String,
    /// The place of the only field that counts.
    field: Option<i64>,
}

#[derive(Clone, Copy, Default)]
pub struct Match {
    pub score: u32,
    /// A bit for each field's place.
    fields: u32,
}

impl Match {
    pub fn has_field(self, place: usize) -> bool {
        self.fields >> place & 1 == 1
    }
}

/// Values that count only as a whole, each as one word.
fn wholes(value: &Value) -> Vec<String> {
    let texts = match value {
        Value::Text(_) => Vec::new(),
        Value::Flag(flag) => vec![flag.to_string()],
        Value::Number(number) => Vec::from_iter(number.as_f64().map(|number| number.to_string())),
        Value::List(items) => {
            items.iter().map(|item| crate::text::one_line(&crate::text::half_width(item)).to_lowercase()).collect()
        }
    };
    // The digit at the end keeps the stemmer away.
    texts.iter().map(|text| format!("{}0", &fingerprint(text)[..12])).collect()
}

fn place_of(world: &World, fact: &Fact) -> i64 {
    let mut fields = world.settings.entry_profile_schema.fields.iter();
    fields.position(|field| field.field_id == fact.field_id).unwrap_or_default() as i64
}

impl Term {
    pub fn of_query(query: &str) -> Vec<Self> {
        words::of_query(query)
            .iter()
            .take(MOST_TERMS)
            .map(|word| Self { text: words::as_term(word), field: None })
            .collect()
    }

    pub fn of_profile(world: &World, membership: &Membership) -> Vec<Self> {
        let mut terms = Vec::new();
        for fact in membership.public_facts(world) {
            let mut sought =
                if let Value::Text(text) = &fact.value { words::of_query(text) } else { wholes(&fact.value) };
            sought.truncate(MOST_TERMS);
            sought.sort();
            sought.dedup();
            let field = Some(place_of(world, &fact));
            terms.extend(sought.iter().map(|word| Self { text: words::as_term(word), field }));
        }
        terms
    }
}

pub struct Index(Connection);

impl Index {
    pub fn with<T>(path: &Path, work: impl Fn(&Self) -> Result<T>) -> Result<T> {
        sqlite::with_file(path, SCHEMA, |connection| work(&Self(connection)))
    }

    /// Takes in the memberships that have changed since it last did, or all of them if the form has.
    pub fn catch_up(&self, reader: &impl Reader, world: &World) -> Result<()> {
        let mark = "SELECT ifnull(max(revision), 0) FROM mark WHERE schema_version = ?";
        let mark: i64 = self.0.query_row(mark, [world.schema_version], |row| row.get(0))?;
        let changed = members::roll(reader, world, mark.cast_unsigned())?;
        let Some((last, _)) = changed.last() else { return Ok(()) };
        let transaction = self.0.unchecked_transaction()?;
        self.0.execute("DELETE FROM mark", [])?;
        self.0.execute("INSERT INTO mark VALUES (?, ?)", params![last.cast_signed(), world.schema_version])?;
        if mark == 0 {
            self.0.execute_batch("DELETE FROM members; INSERT INTO facts (facts) VALUES ('delete-all');")?;
        }
        let mut forget = self.0.prepare("DELETE FROM members WHERE id = ?")?;
        let mut forget_facts = self.0.prepare("DELETE FROM facts WHERE rowid >= ?1 AND rowid < ?2")?;
        let mut add = self.0.prepare("INSERT INTO members VALUES (?, ?, ?, ?)")?;
        let mut add_fact = self.0.prepare("INSERT INTO facts (rowid, words) VALUES (?, ?)")?;
        for (_, enrolled) in &changed {
            let id = enrolled.membership.cast_signed();
            if forget.execute([id])? > 0 {
                forget_facts.execute([id * ROWS_EACH, (id + 1) * ROWS_EACH])?;
            }
            let Some(member) = enrolled.load(reader, world)?.filter(|member| member.status == Status::Active) else {
                continue;
            };
            let standing = member.standing;
            add.execute(params![id, member.person.to_string(), standing.likes_received, standing.conversation_count])?;
            for fact in member.public_facts(world) {
                let text = words::for_index(&fact.value.to_string()) + &wholes(&fact.value).join(" ");
                add_fact.execute(params![id * ROWS_EACH + place_of(world, &fact), text])?;
            }
        }
        Ok(transaction.commit()?)
    }

    /// By membership, in order.
    pub fn matches(&self, terms: &[Term]) -> Result<Vec<(i64, Match)>> {
        let (mut query, mut matches) = (self.0.prepare("SELECT rowid FROM facts WHERE facts MATCH ?")?, Vec::new());
        for Term { text, field } in terms {
            let (mut rows, mut last) = (query.query([text])?, None);
            while let Some(row) = rows.next()? {
                let row = row.get_ref(0)?.as_i64()?;
                let (id, place) = (row / ROWS_EACH, row % ROWS_EACH);
                if field.is_none_or(|field| field == place) {
                    matches.push((id, Match { score: u32::from(last.replace(id) != Some(id)), fields: 1 << place }));
                }
            }
        }
        // Each term's rows are in order already, so this only merges them.
        matches.sort_by_key(|(id, _)| *id);
        matches.dedup_by(|(id, more), (kept, all)| {
            if id == kept {
                *all = Match { score: all.score + more.score, fields: all.fields | more.fields };
            }
            id == kept
        });
        Ok(matches)
    }

    /// The first `most` in that order. With `takes_all`, members who match nothing are among them.
    pub fn rank(
        &self,
        matches: &[(i64, Match)],
        sort: Sort,
        takes_all: bool,
        most: usize,
    ) -> Result<Vec<(Enrolled, Match)>> {
        let match_of = |id: i64| matches.binary_search_by_key(&id, |(id, _)| *id).ok().map(|place| matches[place].1);
        let mut ids = Vec::new();
        if sort == Sort::Relevance {
            ids.extend(matches.iter().map(|(id, found)| (std::cmp::Reverse(found.score), *id)));
            ids.sort_unstable();
        }
        let mut ids = Vec::from_iter(ids.into_iter().take(most).map(|(_, id)| id));
        let order = match sort {
            Sort::Relevance => "id",
            Sort::Latest => "id DESC",
            Sort::Likes => "likes DESC, id",
            Sort::Hot | Sort::Activity => "conversations DESC, id",
        };
        let mut all = self.0.prepare(&format!("SELECT id FROM members ORDER BY {order}"))?;
        let mut rows = all.query([])?;
        while ids.len() < most
            && (takes_all || sort != Sort::Relevance)
            && let Some(row) = rows.next()?
        {
            let id = row.get(0)?;
            let is_due = if match_of(id).is_some() { sort != Sort::Relevance } else { takes_all };
            ids.extend(is_due.then_some(id));
        }
        let mut person = self.0.prepare("SELECT person FROM members WHERE id = ?")?;
        let enrolled = |id: i64| {
            let person: OwnerId = serde_json::from_str(&person.query_row([id], |row| row.get::<_, String>(0))?)?;
            Ok((Enrolled { membership: id.cast_unsigned(), person }, match_of(id).unwrap_or_default()))
        };
        ids.into_iter().map(enrolled).collect()
    }
}
