//! The built-in tools: how a model is told of each, and the arguments that it takes.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::oasis::Posting;
use crate::agent::{Prompts, prompt};
use crate::models::{Tool, raw};
use crate::oasis::experts::Traits;
use crate::route::Work;

pub struct Catalogue {
    /// Sent with every request.
    pub core: Vec<Tool>,
    /// Found on demand.
    pub more: Vec<Tool>,
}

impl Catalogue {
    pub fn new(prompts: &Prompts) -> Self {
        let more = [prompt!(prompts, "tools/more"), prompt!(prompts, "tools/worlds")].join("\n");
        Self { core: described(&prompt!(prompts, "tools/core")), more: described(&more) }
    }

    pub fn all(&self) -> impl Iterator<Item = &Tool> {
        self.core.iter().chain(&self.more)
    }
}

/// Each is `## name(needed, optional?, counted: integer, listed: string[])` and then its description.
pub fn described(markdown: &str) -> Vec<Tool> {
    let tool = |section: &str| {
        let (name, rest) = section.split_once('(')?;
        let (parameters, description) = rest.split_once(')')?;
        Some(Tool {
            name: name.trim().to_owned(),
            description: description.trim().to_owned(),
            parameters: schema(parameters),
        })
    };
    markdown.split("## ").skip(1).filter_map(tool).collect()
}

fn schema(parameters: &str) -> Box<RawValue> {
    #[derive(Default, Serialize)]
    #[serde(tag = "type", rename = "object")]
    struct Object<'a> {
        properties: BTreeMap<&'a str, Property<'a>>,
        required: Vec<&'a str>,
    }
    #[derive(Serialize)]
    struct Property<'a> {
        r#type: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        items: Option<Box<Self>>,
    }
    let mut object = Object::default();
    for parameter in parameters.split(',').map(str::trim).filter(|parameter| !parameter.is_empty()) {
        let (name, kind) = parameter.split_once(':').unwrap_or((parameter, "string"));
        let single = |r#type| Property { r#type, items: None };
        let list = |item| Property { r#type: "array", items: Some(Box::new(single(item))) };
        let property = kind.trim().strip_suffix("[]").map_or(single(kind.trim()), list);
        object.properties.insert(name.trim_end_matches('?'), property);
        object.required.extend((!name.ends_with('?')).then_some(name));
    }
    raw(&object)
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    ListFiles { folder: Option<String> },
    ReadFile { filename: String, offset: Option<usize> },
    WriteFile { filename: String, content: String },
    AppendFile { filename: String, content: String },
    EditFile { filename: String, old_text: String, new_text: String },
    DeleteFile { filename: String },
    SendFile { filename: String },
    RunCommand { command: String, outside_sandbox: Option<bool> },
    RunPythonCode { code: String, outside_sandbox: Option<bool> },
    ListAllowedCommands {},
    WebSearch { query: String, max_results: Option<usize> },
    WebNews { query: String, max_results: Option<usize> },
    FetchPage { url: String },
    MemorySave { text: String },
    MemorySearch { query: String },
    FindTools { query: String },
    LoadSkill { name: String },
    AddAlarm(Alarm),
    ListAlarms {},
    DeleteAlarm { task_id: Id },
    Speak { text: String },
    SpawnSubagent { task: String },
    SendTelegramMessage { text: String },
    SendToGroup { group: String, text: String },
    ListSessions {},
    GetCurrentSession {},
    SendInternalMessage { session_id: String, text: String },
    CallLlmApi { prompt: String, model: Option<String> },
    SetPushKey { key: String },
    SendPushNotification { title: String, body: String, group: Option<String> },
    GetPushStatus {},
    SetPublicUrl { url: String },
    GetPublicUrl {},
    ClearPublicUrl {},
    PostToOasis(Posting),
    CheckOasisDiscussion { topic_id: String },
    CancelOasisDiscussion { topic_id: String },
    ListOasisTopics {},
    ListOasisExperts {},
    AddOasisExpert(Tagged),
    UpdateOasisExpert(Tagged),
    DeleteOasisExpert { tag: String },
    ListOasisSessions {},
    SetOasisWorkflow { name: String, schedule_yaml: String, description: Option<String> },
    ListOasisWorkflows {},
    YamlToLayout { yaml_source: String, layout_name: Option<String> },
}

#[derive(Deserialize)]
pub struct Alarm {
    #[serde(alias = "when")]
    pub cron: String,
    pub text: String,
    pub mode: Option<Work>,
    pub timezone: Option<String>,
    pub session_id: Option<String>,
}

#[derive(Deserialize)]
pub struct Tagged {
    pub tag: String,
    #[serde(flatten)]
    pub traits: Traits,
}

/// Models write an id as a number or as text.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Id {
    Number(u64),
    Text(String),
}

impl Id {
    pub fn number(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
        }
    }
}

/// Tells the model what the tool takes.
pub fn misfit(tool: &Tool, error: serde_json::Error) -> Error {
    Error::new(error).context(format!("the arguments of {} must be JSON that fits {}", tool.name, tool.parameters))
}

impl Use {
    pub fn parse(tool: &Tool, arguments: &str) -> Result<Self> {
        serde_json::from_str::<&RawValue>(arguments)
            .and_then(|arguments| serde_json::from_str(raw(&BTreeMap::from([(&tool.name, arguments)])).get()))
            .map_err(|error| misfit(tool, error))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn each_tool_takes_what_its_schema_says() {
        let is_a_use = |tool: &&Tool| tool.name != "call_tool" && !tool.name.starts_with(crate::tools::worlds::PREFIX);
        for tool in Catalogue::new(&Prompts::default()).all().filter(is_a_use) {
            let schema: Value = serde_json::from_str(tool.parameters.get()).unwrap();
            for is_full in [false, true] {
                let given = schema["properties"].as_object().unwrap().iter();
                let given =
                    given.filter(|(name, _)| is_full || schema["required"].as_array().unwrap().contains(&json!(name)));
                let example = |kind: &Value| {
                    json!({"string": "text", "integer": 1, "number": 0.5, "boolean": true})[kind.as_str().unwrap()]
                        .clone()
                };
                let arguments = Value::from_iter(given.map(|(name, property)| (name, example(&property["type"]))));
                Use::parse(tool, &arguments.to_string()).map_err(|error| format!("{error:#}")).unwrap();
            }
        }
    }
}
