//! The tools of one turn: which it may use, who uses them, and what does each.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Error, Result, ensure};
use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::Semaphore;

use super::catalogue::{Tagged, Use};
use super::commands::Script;
use super::search::Topic;
use super::{alarms, commands, fetch, files, finder, mcp, messages, oasis, push, search, worlds};
use crate::agent::prompt;
use crate::agent::workspace::Workspace;
use crate::approvals::{self, Wanted};
use crate::models::{Order, Tool, ToolCall};
use crate::oasis::experts;
use crate::people::Party;
use crate::route::{Origin, Route};
use crate::runs::{CallId, Output, Toolbox};
use crate::services::Services;
use crate::text::plain;

const MOST_COMMANDS_AT_ONCE: usize = 4;
const MOST_PICTURES: usize = 12;
const CALL_TOOL: &str = "call_tool";
const FIND_TOOLS: &str = "find_tools";

#[derive(Clone, Default)]
pub struct Scope {
    /// The only tools that it may use, if the caller has named any.
    pub enabled: Option<Vec<String>>,
    /// Nobody is waiting for it, so it may start no further work.
    pub is_background: bool,
}

pub struct Kit {
    pub services: Arc<Services>,
    pub origin: Origin,
    pub owner: Party,
    pub actor: Party,
    pub scope: Scope,
    /// The names of the caller's own tools, which outrank ours.
    pub foreign: Vec<String>,
    pub allowance: Allowance,
}

/// What keeps one turn from crowding out others.
pub struct Allowance {
    pub(super) commands: Semaphore,
    pictures: AtomicUsize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { commands: Semaphore::new(MOST_COMMANDS_AT_ONCE), pictures: AtomicUsize::new(0) }
    }
}

impl Allowance {
    pub(super) fn take_picture(&self) -> bool {
        self.pictures.fetch_add(1, Ordering::Relaxed) < MOST_PICTURES
    }
}

/// The tool that a call means, and its arguments.
pub fn unwrap(call: &ToolCall) -> Result<(Cow<'_, str>, String)> {
    #[derive(Deserialize)]
    struct Wrapped<'a> {
        name: String,
        #[serde(borrow)]
        arguments: Option<&'a RawValue>,
    }
    if call.name != CALL_TOOL {
        return Ok((Cow::Borrowed(&call.name), call.arguments.clone()));
    }
    let Wrapped { name, arguments } =
        serde_json::from_str(&call.arguments).context("call_tool takes a name and arguments, as JSON")?;
    ensure!(name != CALL_TOOL, "call_tool cannot call itself");
    Ok((Cow::Owned(name), arguments.map_or_else(|| "{}".to_owned(), crate::models::arguments_text)))
}

fn failed(error: Error) -> Output {
    format!("Error: {error:#}").into()
}

#[async_trait]
impl Toolbox for Kit {
    fn has(&self, call: &ToolCall) -> bool {
        !self.foreign.contains(&call.name)
    }

    fn goes_alone(&self, call: &ToolCall) -> bool {
        unwrap(call).is_ok_and(|(name, _)| {
            ["write_file", "append_file", "edit_file", "delete_file", "send_file"].contains(&&*name)
                || self.servers().any(|server| server.settings.is_browser && server.owns(&name))
        })
    }

    async fn prepare(
        self: Arc<Self>,
        call: ToolCall,
        id: CallId,
        order: Order,
    ) -> Result<BoxFuture<'static, Output>, Output> {
        let work = Arc::clone(&self).check(&call, id, order).await.map_err(failed)?;
        Ok(work.map(|result| result.unwrap_or_else(failed)).boxed())
    }
}

impl Kit {
    /// Those that go with each request.
    pub fn offered(&self) -> Vec<Tool> {
        let catalogue = &self.services.tools.catalogue;
        let is_offered = |tool: &&Tool| match &self.scope.enabled {
            Some(enabled) => enabled.contains(&tool.name),
            None => catalogue.core.iter().any(|core| core.name == tool.name),
        };
        catalogue.all().filter(is_offered).filter(|tool| !self.foreign.contains(&tool.name)).cloned().collect()
    }

    pub(super) fn permits(&self, name: &str) -> bool {
        self.scope.enabled.as_ref().is_none_or(|enabled| enabled.iter().any(|known| known == name))
    }

    pub(super) fn servers(&self) -> impl Iterator<Item = &mcp::Server> {
        let is_operator = self.services.bots.is_operator(&self.actor);
        self.services
            .tools
            .servers
            .iter()
            .map(Arc::as_ref)
            .filter(move |server| is_operator || server.is_granted_to(&self.actor))
    }

    pub(super) fn workspace(&self) -> Result<Workspace> {
        Ok(self.services.memory.workspaces.open(&self.owner)?)
    }

    /// The turn's own chat, or else its owner's.
    pub(super) fn route(&self) -> Result<Route> {
        self.origin.route.clone().or(self.owner.route()).context("this person has no chat with any bot")
    }

    pub(super) async fn may_manage(&self) -> Result<()> {
        self.origin.may_manage(&self.services).await.map_err(|refusal| Error::msg(plain(&refusal)))
    }

    pub(super) async fn get_approval(&self, id: CallId, wanted: Wanted) -> Result<()> {
        let is_allowed = approvals::ask(&self.services, &self.origin, id, wanted).await?;
        ensure!(is_allowed, prompt!(self.services.prompts, "tools/denied"));
        Ok(())
    }

    /// Does all that must come before a call's work, and that may safely be done twice.
    async fn check(
        self: Arc<Self>,
        call: &ToolCall,
        id: CallId,
        order: Order,
    ) -> Result<BoxFuture<'static, Result<Output>>> {
        let (name, arguments) = unwrap(call)?;
        let unknown = || format!("there is no tool {name} here; {FIND_TOOLS} finds those that there are");
        ensure!(self.permits(&name), unknown());
        let Some(tool) = self.services.tools.catalogue.all().find(|tool| tool.name == name) else {
            let work = mcp::prepare(&self, &name, &arguments).await?.with_context(unknown)?;
            return Ok(async move { files::fit(&self, id, mcp::present(&self, work.await?).await?) }.boxed());
        };
        if name.starts_with(worlds::PREFIX) {
            let tool = tool.clone();
            return Ok(
                async move { files::fit(&self, id, worlds::perform(&self, &tool, &arguments).await?.into()) }.boxed()
            );
        }
        let call = Use::parse(tool, &arguments)?;
        match &call {
            Use::RunCommand { command, outside_sandbox } => {
                commands::clear(&self, id, Script::Shell(command), *outside_sandbox).await?
            }
            Use::RunPythonCode { code, outside_sandbox } => {
                commands::clear(&self, id, Script::Python(code), *outside_sandbox).await?
            }
            Use::LoadSkill { name } => {
                let instructions = finder::load_skill(&self, id, name).await?;
                return Ok(async move { Ok(instructions.into()) }.boxed());
            }
            _ => {}
        }
        Ok(async move { self.perform(call, id, &order).await }.boxed())
    }

    async fn perform(&self, call: Use, id: CallId, order: &Order) -> Result<Output> {
        let text = match call {
            Use::ReadFile { filename, offset } => {
                return files::read(self, &filename, offset.unwrap_or_default(), order).await;
            }
            Use::CallLlmApi { prompt, model } => {
                return files::fit(self, id, messages::ask_model(self, order, prompt, model).await?);
            }
            Use::FindTools { query } | Use::LoadSkill { name: query } => {
                return Ok(finder::find(self, &query).await.into());
            }
            Use::ListFiles { folder } => files::list(self, &folder.unwrap_or_default())?,
            Use::WriteFile { filename, content } => {
                files::change(self, filename, move |place, name| place.write(name, content.as_bytes())).await?
            }
            Use::AppendFile { filename, content } => {
                files::change(self, filename, move |place, name| place.append(name, content.as_bytes())).await?
            }
            Use::EditFile { filename, old_text, new_text } => {
                files::change(self, filename, move |place, name| files::edit(place, name, &old_text, &new_text)).await?
            }
            Use::DeleteFile { filename } => files::change(self, filename, Workspace::remove).await?,
            Use::SendFile { filename } => files::send(self, &filename).await?,
            Use::RunCommand { command, outside_sandbox } => {
                commands::run(self, Script::Shell(&command), outside_sandbox).await?
            }
            Use::RunPythonCode { code, outside_sandbox } => {
                commands::run(self, Script::Python(&code), outside_sandbox).await?
            }
            Use::ListAllowedCommands {} => commands::describe(self).await?,
            Use::WebSearch { query, max_results } => {
                search::search(&self.services.tools.settings, Topic::Web, &query, max_results).await?
            }
            Use::WebNews { query, max_results } => {
                search::search(&self.services.tools.settings, Topic::News, &query, max_results).await?
            }
            Use::FetchPage { url } => fetch::read(&self.services.tools.settings, &url).await?,
            Use::MemorySave { text } => {
                self.may_manage().await?;
                self.services.memory.save(self.owner.id, &text).await.map(|_| "Saved.".to_owned())?
            }
            Use::MemorySearch { query } => {
                let hits = self.services.memory.search(order, &query).await?;
                lines(hits.into_iter().map(|hit| format!("[{}] {}", hit.source, hit.text)))
            }
            Use::AddAlarm(alarm) => alarms::add(self, alarm).await?,
            Use::ListAlarms {} => alarms::list(self).await?,
            Use::DeleteAlarm { task_id } => alarms::delete(self, task_id.number()).await?,
            Use::Speak { text } => {
                messages::speak(&self.services, &self.route()?, order, &text).await.map(|()| "Sent.".to_owned())?
            }
            Use::SpawnSubagent { task } => messages::start(self, None, task).await?,
            Use::SendInternalMessage { session_id, text } => messages::start(self, Some(session_id), text).await?,
            Use::SendTelegramMessage { text } => messages::send(self, &self.route()?, text).await?,
            Use::SendToGroup { group, text } => messages::send_to_group(self, &group, &text).await?,
            Use::ListSessions {} => messages::list_sessions(self).await?,
            Use::GetCurrentSession {} => messages::current_session(self),
            Use::SetPushKey { key } => push::set_key(self, &key).await?,
            Use::SendPushNotification { title, body, group } => {
                push::send(self, &title, &body, group.as_deref()).await?
            }
            Use::GetPushStatus {} | Use::GetPublicUrl {} => push::status(self).await?,
            Use::SetPublicUrl { url } => push::set_link(self, Some(url)).await?,
            Use::ClearPublicUrl {} => push::set_link(self, None).await?,
            Use::PostToOasis(posting) => Box::pin(oasis::post(self, posting)).await?,
            Use::CheckOasisDiscussion { topic_id } => oasis::check(self, &topic_id).await?,
            Use::CancelOasisDiscussion { topic_id } => Box::pin(oasis::cancel(self, &topic_id)).await?,
            Use::ListOasisTopics {} => oasis::list_topics(self).await?,
            Use::ListOasisExperts {} => oasis::list_experts(self).await?,
            Use::AddOasisExpert(Tagged { tag, traits }) => {
                oasis::change_expert(self, move |tx, owner, language| experts::add(tx, owner, language, &tag, &traits))
                    .await?
            }
            Use::UpdateOasisExpert(Tagged { tag, traits }) => {
                oasis::change_expert(self, move |tx, owner, language| {
                    experts::update(tx, owner, language, &tag, &traits)
                })
                .await?
            }
            Use::DeleteOasisExpert { tag } => {
                oasis::change_expert(self, move |tx, owner, language| experts::remove(tx, owner, language, &tag))
                    .await?
            }
            Use::ListOasisSessions {} => oasis::list_sessions(self).await?,
            Use::SetOasisWorkflow { name, schedule_yaml, description } => {
                oasis::set_workflow(self, &name, &schedule_yaml, description.as_deref()).await?
            }
            Use::ListOasisWorkflows {} => oasis::list_workflows(self).await?,
            Use::YamlToLayout { yaml_source, layout_name } => oasis::lay_out(self, &yaml_source, layout_name).await?,
        };
        files::fit(self, id, text.into())
    }
}

/// A list as a result.
pub(super) fn lines(items: impl IntoIterator<Item = String>) -> String {
    Some(Vec::from_iter(items).join("\n"))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "There are none.".to_owned())
}
