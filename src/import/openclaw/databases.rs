//! What OpenClaw keeps in SQLite, and kept in JSON files before that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::Deserialize;

use super::schema::{Profiles, Written};
use crate::disk::Scratch;
use crate::import::{Taken, reading};

/// What all of its agents share.
#[derive(Default)]
pub struct State {
    /// Channel, account and id. `None` before there was a database.
    paired: Option<Vec<[String; 3]>>,
    pub secrets: BTreeMap<String, String>,
    pub profiles: Profiles,
    /// The names of those that a person made.
    pub jobs: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PairedFile {
    allow_from: Vec<Written>,
}

impl State {
    pub fn read(home: &Path) -> Taken<Self> {
        let Some(copy) = Duplicate::of(&home.join("state/openclaw.sqlite"))? else { return Ok(Self::default()) };
        let secrets =
            copy.rows("secret_store_entries", "name, value", "scope_kind = 'team' AND deleted_at_ms IS NULL")?;
        // Only a note depends on it, and its columns have changed between releases.
        let jobs = copy.rows("cron_jobs", "name", "enabled AND declaration_key IS NULL");
        let jobs = jobs.or_else(|_| copy.rows("cron_jobs", "name", "true")).unwrap_or_default();
        let paired = "channel_pairing_allow_entries";
        let read_paired = || copy.rows(paired, "channel_key, account_id, entry", "true ORDER BY sort_order");
        Ok(Self {
            paired: copy.has(paired)?.then(read_paired).transpose()?,
            secrets: secrets.into_iter().map(|[name, value]| (name, value)).collect(),
            profiles: copy.profiles("config_machine_state", "value_json", "state_key = 'authProfiles.store'")?,
            jobs: jobs.into_iter().map(|[name]| name).collect(),
        })
    }

    /// In the place of a database that cannot be read.
    pub fn unreadable() -> Self {
        Self { paired: Some(Vec::new()), ..Self::default() }
    }

    /// With a database, the old files count no more: they may name someone who has been removed since.
    pub fn paired(&self, home: &Path, channel: &str, account: &str) -> Taken<Vec<Written>> {
        if let Some(rows) = &self.paired {
            let own = rows.iter().filter(|[of, to, _]| of == channel && to.eq_ignore_ascii_case(account));
            return Ok(own.map(|[.., id]| Written::Text(id.clone())).collect());
        }
        let oldest = (account == super::bots::USUAL_ACCOUNT).then(|| channel.to_owned());
        let mut ids = Vec::new();
        for stem in oldest.into_iter().chain([format!("{channel}-{account}")]) {
            ids.extend(
                reading::json::<PairedFile>(&home.join(format!("credentials/{stem}-allowFrom.json")))?.allow_from,
            );
        }
        Ok(ids)
    }
}

/// Those in an agent's own folder.
pub fn profiles_in(folder: &Path) -> Taken<Profiles> {
    let copy = Duplicate::of(&folder.join("openclaw-agent.sqlite"))?;
    let stored = copy.map(|copy| copy.profiles("auth_profile_store", "store_json", "true")).transpose()?;
    stored
        .filter(|stored| !stored.profiles.is_empty())
        .map_or_else(|| reading::json(&folder.join("auth-profiles.json")), Ok)
}

/// A private copy of a database and its log. SQLite writes beside a database with a log, even to read it.
struct Duplicate {
    connection: Connection,
    original: PathBuf,
    _folder: Scratch,
}

impl Duplicate {
    fn of(original: &Path) -> Taken<Option<Self>> {
        let copy = || -> anyhow::Result<Self> {
            let folder = Scratch::temporary()?;
            let file = folder.path().join("copy.sqlite");
            for extension in ["sqlite", "sqlite-wal"].into_iter().filter(|each| original.with_extension(each).is_file())
            {
                let mut from = std::fs::File::open(original.with_extension(extension))?;
                std::io::copy(&mut from, &mut std::fs::File::create(file.with_extension(extension))?)?;
            }
            Ok(Self { connection: Connection::open(file)?, original: original.to_owned(), _folder: folder })
        };
        original.is_file().then(copy).transpose().map_err(|error| reading::unreadable(original, error))
    }

    fn has(&self, table: &str) -> Taken<bool> {
        self.connection.table_exists(None, table).map_err(|error| reading::unreadable(&self.original, error))
    }

    /// A table that an older release lacks is empty.
    fn rows<const N: usize>(&self, table: &str, columns: &str, condition: &str) -> Taken<Vec<[String; N]>> {
        let select = || -> rusqlite::Result<Vec<_>> {
            let mut statement = self.connection.prepare(&format!("SELECT {columns} FROM {table} WHERE {condition}"))?;
            statement
                .query_map([], |row| Ok(std::array::from_fn(|place| row.get(place).unwrap_or_default())))?
                .collect()
        };
        let rows = self.has(table)?.then(select).transpose();
        Ok(rows.map_err(|error| reading::unreadable(&self.original, error))?.unwrap_or_default())
    }

    fn profiles(&self, table: &str, column: &str, condition: &str) -> Taken<Profiles> {
        let stored = self.rows(table, column, condition)?.pop();
        stored.map_or_else(|| Ok(Profiles::default()), |[json]| reading::parse_json(&json, &self.original))
    }
}
