//! What a world's maker decides, and how a draft of that is checked.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::conversation::MOST_TURNS;
use super::profile::{Form, FormDraft};
use super::refusal::{Code, Done, Faults, Flaw};
use crate::given::Given;
use crate::text::{Language, one_line, say, unfenced};

const LONGEST_NAME: usize = 80;
const LONGEST_SUMMARY: usize = 500;
const LONGEST_RULES: usize = 4000;
const TIMEOUTS_MS: std::ops::RangeInclusive<u32> = 1000..=86_400_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldSettings)]
pub struct Settings {
    #[serde(flatten)]
    pub terms: Terms,
    pub description: String,
    pub entry_profile_schema: Form,
    pub session_template: SessionTemplate,
    pub eligibility: Eligibility,
    pub broadcast: BroadcastPolicy,
}

/// What both agents of a conversation are told.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorldTerms)]
pub struct Terms {
    pub display_name: String,
    pub summary: String,
    pub interaction_rules: String,
    pub prohibited_rules: String,
    pub rating_rules: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionTemplate {
    pub max_turns: usize,
    pub turn_timeout_ms: u32,
}

/// That of a direct chat.
impl Default for SessionTemplate {
    fn default() -> Self {
        Self { max_turns: 8, turn_timeout_ms: 600_000 }
    }
}

/// Who counts for audiences, and may search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Eligibility {
    #[default]
    Active,
    /// Also those whose profile is stale.
    Joined,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BroadcastPolicy {
    pub enabled: bool,
    pub audience: Audience,
    pub reply_policy: ReplyPolicy,
    pub exclude_self: bool,
}

impl Default for BroadcastPolicy {
    fn default() -> Self {
        Self { enabled: false, audience: Audience::Members, reply_policy: ReplyPolicy::Zero, exclude_self: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BroadcastAudience)]
pub enum Audience {
    Members,
    Admins,
    AdminsAndOwner,
}

impl Audience {
    pub(super) const NAMES: &str = "members | admins | admins_and_owner";
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReplyPolicy {
    Zero,
    AtMostOne,
}

/// A new world, or changes to one.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = WorldInput)]
pub struct Draft {
    #[schema(value_type = Option<String>)]
    display_name: Given<String>,
    #[schema(value_type = Option<String>)]
    summary: Given<String>,
    #[schema(value_type = Option<String>)]
    description: Given<String>,
    #[schema(value_type = Option<String>)]
    interaction_rules: Given<String>,
    #[schema(value_type = Option<String>)]
    prohibited_rules: Given<String>,
    #[schema(value_type = Option<String>)]
    rating_rules: Given<String>,
    #[schema(value_type = Option<FormDraft>)]
    entry_profile_schema: Given<FormDraft>,
    #[schema(value_type = Option<SessionDraft>)]
    session_template: Given<SessionDraft>,
    #[schema(value_type = Option<Eligibility>)]
    eligibility: Given<Eligibility>,
    #[schema(value_type = Option<BroadcastDraft>)]
    broadcast: Given<BroadcastDraft>,
    #[schema(value_type = Option<Vec<String>>)]
    pub admin_agent_ids: Given<Vec<String>>,
    #[schema(value_type = Option<bool>)]
    pub enabled: Given<bool>,
    #[serde(flatten, skip_serializing)]
    #[schema(ignore)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = SessionTemplateInput)]
pub struct SessionDraft {
    #[schema(value_type = Option<u32>)]
    max_turns: Given<usize>,
    #[schema(value_type = Option<u32>)]
    turn_timeout_ms: Given<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = BroadcastPolicyInput)]
pub struct BroadcastDraft {
    #[schema(value_type = Option<bool>)]
    enabled: Given<bool>,
    #[schema(value_type = Option<Audience>)]
    audience: Given<Audience>,
    #[schema(value_type = Option<ReplyPolicy>)]
    reply_policy: Given<ReplyPolicy>,
    #[schema(value_type = Option<bool>)]
    exclude_self: Given<bool>,
}

impl SessionDraft {
    fn settle(self, was: Option<SessionTemplate>, faults: &mut Faults) -> SessionTemplate {
        let (usual, turns, timeout) =
            (was.unwrap_or_default(), "sessionTemplate.maxTurns", "sessionTemplate.turnTimeoutMs");
        let expected = plain_range(1, MOST_TURNS, faults.language);
        let max_turns = faults.required(turns, self.max_turns, was.map(|was| was.max_turns), &expected);
        if max_turns.is_some_and(|turns| !(1..=MOST_TURNS).contains(&turns)) {
            faults.expect(turns, &expected);
        }
        let expected = plain_range(*TIMEOUTS_MS.start() as usize, *TIMEOUTS_MS.end() as usize, faults.language);
        let turn_timeout_ms =
            faults.optional(timeout, self.turn_timeout_ms, &expected).unwrap_or(usual.turn_timeout_ms);
        if !TIMEOUTS_MS.contains(&turn_timeout_ms) {
            faults.expect(timeout, &expected);
        }
        SessionTemplate { max_turns: max_turns.unwrap_or(usual.max_turns), turn_timeout_ms }
    }
}

pub(super) fn plain_range(least: usize, most: usize, language: Language) -> String {
    say!(language, "world-whole-number", least = least, most = most)
}

impl BroadcastDraft {
    fn settle(self, was: BroadcastPolicy, faults: &mut Faults) -> BroadcastPolicy {
        BroadcastPolicy {
            enabled: faults.optional("broadcast.enabled", self.enabled, "boolean").unwrap_or(was.enabled),
            audience: faults.optional("broadcast.audience", self.audience, Audience::NAMES).unwrap_or(was.audience),
            reply_policy: (faults.optional("broadcast.replyPolicy", self.reply_policy, "zero | at_most_one"))
                .unwrap_or(was.reply_policy),
            exclude_self: (faults.optional("broadcast.excludeSelf", self.exclude_self, "boolean"))
                .unwrap_or(was.exclude_self),
        }
    }
}

impl Draft {
    /// YAML or JSON, as a person or a model has written it.
    pub fn read(text: &str, language: Language) -> Done<Self> {
        serde_yaml::from_str(&unfenced(text)).map_err(|error| {
            Code::InvalidWorldRequest.because(say!(language, "world-not-yaml", cause = error.to_string()))
        })
    }

    /// The settings of a new world.
    pub fn check(self, language: Language) -> Done<Settings> {
        let mut faults = Faults::new(language);
        faults.optional("adminAgentIds", self.admin_agent_ids.clone(), "string[]");
        faults.optional("enabled", self.enabled.clone(), "boolean");
        let settings = self.settle(None, &mut faults);
        faults.finish(Code::InvalidWorldRequest).map(|()| settings)
    }

    /// The result is of use only if no fault has been added.
    pub(super) fn settle(self, was: Option<&Settings>, faults: &mut Faults) -> Settings {
        let old = was.map(|was| &was.terms);
        let mut text = |path, given, was, longest| faults.text(path, given, was, longest);
        let terms = Terms {
            display_name: one_line(&text(
                "displayName",
                self.display_name,
                old.map(|old| &old.display_name),
                LONGEST_NAME,
            )),
            summary: text("summary", self.summary, old.map(|old| &old.summary), LONGEST_SUMMARY),
            interaction_rules: text(
                "interactionRules",
                self.interaction_rules,
                old.map(|old| &old.interaction_rules),
                LONGEST_RULES,
            ),
            prohibited_rules: text(
                "prohibitedRules",
                self.prohibited_rules,
                old.map(|old| &old.prohibited_rules),
                LONGEST_RULES,
            ),
            rating_rules: text("ratingRules", self.rating_rules, old.map(|old| &old.rating_rules), LONGEST_RULES),
        };
        let description = text("description", self.description, was.map(|was| &was.description), LONGEST_RULES);
        let entry_profile_schema = match (self.entry_profile_schema, was) {
            (Given::Absent, Some(was)) => was.entry_profile_schema.clone(),
            (given, _) => (faults.required("entryProfileSchema", given, None, "object"))
                .map_or_else(Form::default, |draft| draft.settle(faults)),
        };
        let session = faults.optional("sessionTemplate", self.session_template, "object").unwrap_or_default();
        let session_template = session.settle(was.map(|was| was.session_template), faults);
        let eligibility = faults.optional("eligibility", self.eligibility, "active | joined");
        let broadcast = faults.optional("broadcast", self.broadcast, "object").unwrap_or_default();
        let broadcast = broadcast.settle(was.map(|was| was.broadcast).unwrap_or_default(), faults);
        // The caller is known by their bearer or their chat.
        for key in self.others.keys().filter(|key| !["accountId", "via"].contains(&key.as_str())) {
            faults.add(key, Flaw::Unknown, say!(faults.language, "world-field-unknown"));
        }
        let eligibility = eligibility.or(was.map(|was| was.eligibility)).unwrap_or_default();
        Settings { terms, description, entry_profile_schema, session_template, eligibility, broadcast }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_worlds() {
        let file = include_str!("../../data/worlds/debate-club.yaml");
        let samples = <[_; 2]>::from(file.strip_prefix("en:").unwrap().split_once("\nzh:").unwrap());
        crate::fuzz::fuzz(&samples, |text| {
            let Ok(settings) = Draft::read(text, Language::English).and_then(|draft| draft.check(Language::English))
            else {
                return false;
            };
            // What is stored can be read again.
            serde_json::from_str::<Settings>(&serde_json::to_string(&settings).unwrap()).unwrap();
            true
        });
    }
}
