//! `caravan import`: reads another program's home, and puts each part where it belongs.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::Performer;
use super::teams::settings::adopt_default;
use crate::agent::workspace::{Workspace, Workspaces};
use crate::config::Home;
use crate::disk::{self, Scratch};
use crate::import::files::{Destination, Folder, Recipient};
use crate::import::records::{Consignment, Receipt};
use crate::import::settings::Draft;
use crate::import::{Ledger, Move, Report, Source};
use crate::operations::Operation;
use crate::teams::templates::{Catalogue, Template};
use crate::text::tell;

#[derive(Args)]
pub struct Arguments {
    source: Source,
    #[arg(help = tell!("cli-import-path"))]
    path: Option<PathBuf>,
    #[arg(long, help = tell!("cli-import-dry-run"))]
    dry_run: bool,
    #[arg(long, value_name = "ID", value_delimiter = ',', help = tell!("cli-import-operator"))]
    operator: Vec<String>,
}

struct Mover<'a> {
    home: &'a Home,
    is_dry_run: bool,
    ledger: Ledger,
    report: Report,
}

pub async fn perform(home: &Home, arguments: Arguments, json: bool) -> Result<String> {
    let Arguments { source, path, dry_run: is_dry_run, operator } = arguments;
    let from = path.unwrap_or_else(|| source.usual_home());
    let from = from.canonicalize().with_context(|| tell!("import-no-folder", path = from.display().to_string()))?;
    let mut draft = Draft::of(home)?;
    let haul = source.read(&Move { from: &from, current: &draft.config, operator: &operator })?;
    let mut mover = Mover { home, is_dry_run, ledger: Ledger::open(home, &from)?, report: haul.report };

    let added = draft.add(haul.settings, &mover.ledger);
    if !is_dry_run {
        disk::make_private_folder(&home.folder("")).with_context(|| tell!("home-unusable", path = home.name()))?;
        draft.save()?;
    }
    mover.record(added)?;
    mover.record(mover.add_for_teams(&haul.team_defaults, &haul.templates))?;

    let consignment = Consignment {
        users: haul.users,
        teams: haul.teams,
        listed_operators: draft.config.bots.iter().filter_map(crate::bots::listed_operator).collect(),
        has_bots: haul.has_bots || !draft.config.bots.is_empty(),
        earlier: mover.ledger.items(),
        is_dry_run,
    };
    let mut receipt = mover.store(consignment, &draft).await?;
    mover.record(std::mem::take(&mut receipt.report))?;
    haul.folders.iter().try_for_each(|folder| mover.copy(folder, &receipt))?;
    Ok(if json { serde_json::to_string_pretty(&mover.report)? } else { mover.report.describe(is_dry_run) })
}

impl Mover<'_> {
    /// After each part, so that a move that is cut off can be taken up again.
    fn record(&mut self, part: Report) -> Result<()> {
        self.ledger.note_brought(&part);
        self.report.extend(part);
        self.save_ledger()
    }

    fn save_ledger(&self) -> Result<()> {
        if self.is_dry_run { Ok(()) } else { self.ledger.save() }
    }

    fn add_for_teams(&self, defaults: &[(&str, String)], templates: &[Template]) -> Report {
        let (mut report, catalogue) = (Report::default(), Catalogue::of(self.home));
        let mut add = |item: String, add_if_new: &dyn Fn() -> Result<bool>| match if self.ledger.has(&item) {
            Ok(false)
        } else {
            add_if_new()
        } {
            Ok(true) => report.bring(&item, String::new()),
            Ok(false) => report.keep(&item),
            Err(error) => report.leave(&item, format!("{error:#}")),
        };
        for (key, value) in defaults {
            add(format!("config.{key}"), &|| adopt_default(self.home, key, value, self.is_dry_run));
        }
        for template in templates {
            add(format!("templates/{}", template.name), &|| {
                let is_new = !catalogue.has_own(&template.name);
                (is_new && !self.is_dry_run).then(|| catalogue.install(template)).transpose().map(|_| is_new)
            });
        }
        report
    }

    async fn store(&self, consignment: Consignment, draft: &Draft) -> Result<Receipt> {
        // A dry run makes no store where there is none.
        let trial = (self.is_dry_run && !self.home.store_file().exists()).then(Scratch::temporary).transpose()?;
        let home = trial.as_ref().map_or(self.home.clone(), |folder| Home::at(folder.path().to_owned()));
        let performer = Performer::find_with(&home, || Ok(draft.config.clone())).await?;
        let receipt = performer.perform(Operation::Import(Box::new(consignment))).await;
        performer.leave(&home).await;
        Ok(serde_json::from_str(&receipt?)?)
    }

    fn copy(&mut self, folder: &Folder, receipt: &Receipt) -> Result<()> {
        match self.destination(&folder.recipient, receipt)? {
            Some(destination) => destination.take(folder, &mut self.ledger, &mut self.report),
            None if folder.recipient == Recipient::Operator => {
                self.report.leave(&folder.item, tell!("import-no-operator"))
            }
            None => self.report.keep(&folder.item),
        }
        self.save_ledger()
    }

    fn destination(&self, recipient: &Recipient, receipt: &Receipt) -> Result<Option<Destination>> {
        let (is_dry_run, unwritable) = (self.is_dry_run, || tell!("home-unwritable", path = self.home.name()));
        let person = match recipient {
            Recipient::Operator => receipt.operator.as_ref(),
            Recipient::User(name) => receipt.users.get(name),
            Recipient::Everyone => {
                let (name, whose) = ("skills".to_owned(), tell!("import-everyone"));
                let path = self.home.folder(&name);
                let made = || disk::make_private_folder(&path).and_then(|()| Workspace::at(&path));
                let folder =
                    if is_dry_run { Workspace::at(&path).ok() } else { Some(made().with_context(unwritable)?) };
                return Ok(Some(Destination { name, former_names: Vec::new(), folder, whose, is_dry_run }));
            }
        };
        let (Some(person), all) = (person, Workspaces(self.home.folder("workspaces"))) else { return Ok(None) };
        let folder = if is_dry_run { all.find(person) } else { Some(all.open(person).with_context(unwritable)?) };
        let whose = Vec::from_iter(person.aliases.iter().map(ToString::to_string)).join(", ");
        let name_of = |id| format!("workspaces/{id}");
        let former_names = person.former_ids.iter().map(name_of).collect();
        Ok(Some(Destination { name: name_of(&person.id), former_names, folder, whose, is_dry_run }))
    }
}
