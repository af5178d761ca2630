//! Reads a plan's steps, so far without their order.

use super::Setting;
use super::pool::{Mention, Pool};
use super::tree::{Flaw, Reading, Yaml};
use crate::oasis::plan::{Act, Kind, Member, Node, Part, Plan};
use crate::text::say;
use crate::workers;

const MOST_STEPS: usize = 20_000;
const MOST_SIDE_BY_SIDE: usize = 100;
const MOST_RETRIES: u64 = 10;
/// The first that a step has says what it is.
const KINDS: [&str; 5] = ["expert", "parallel", "all_experts", "manual", "approve"];
const OF_STEP: [&str; 3] = ["id", "depends_on", "selector"];
const OF_EXPERT: [&str; 7] = ["on", "instruction", "api_url", "api_key", "model", "headers", "retries"];
const USUAL_AUTHOR: &str = "moderator";

pub fn read(steps: &[Yaml], setting: &Setting<'_>) -> Result<Plan, Flaw> {
    let (reading, language) = (Reading(setting.language), setting.language);
    let mut mentions = Vec::new();
    for (number, step) in (1_usize..).zip(steps) {
        let of_step = mentions_in(step, reading).map_err(|flaw| in_step(flaw, step, number, reading))?;
        mentions.push(of_step);
    }
    let pool = Pool::gather(mentions.iter().flatten(), setting)?;
    let (mut nodes, mut count) = (Vec::new(), 0);
    for ((number, step), mentions) in (1_usize..).zip(steps).zip(&mentions) {
        let node = node(step, mentions, &pool, reading).map_err(|flaw| in_step(flaw, step, number, reading))?;
        count += node.parts().len().max(1);
        if count > MOST_STEPS || node.parts().len() > MOST_SIDE_BY_SIDE {
            return Err(step.flaw(say!(
                language,
                "workflow-too-many-steps",
                limit = MOST_STEPS,
                group = MOST_SIDE_BY_SIDE
            )));
        }
        nodes.push(node);
    }
    Ok(Plan { nodes, pool: pool.members, personas: pool.personas, ..Plan::default() })
}

fn in_step(Flaw { at, problem }: Flaw, step: &Yaml, number: usize, Reading(language): Reading) -> Flaw {
    let name = step.get("id").map(|id| format!("{number} ({})", id.quote())).unwrap_or(number.to_string());
    Flaw { at, problem: format!("{} {problem}", say!(language, "workflow-step", name = name)) }
}

fn kind_of(step: &Yaml, reading: Reading) -> Result<(&'static str, &Yaml), Flaw> {
    let kind = KINDS.into_iter().find_map(|kind| Some((kind, step.entry(kind)?)));
    let kinds = kind.as_ref().map_or(&KINDS[..], |(kind, _)| std::slice::from_ref(kind));
    reading.check_spelling(step, &[kinds, &OF_STEP, &OF_EXPERT].concat())?;
    kind.ok_or_else(|| {
        let keys = Vec::from_iter(step.entries().iter().take(KINDS.len()).map(|(key, _)| key.quote()));
        let found = if step.is_map() { keys.join(", ") } else { step.quote() };
        step.flaw(say!(reading.0, "workflow-no-kind", found = found, kinds = KINDS.join(", ")))
    })
}

fn mentions_in(step: &Yaml, reading: Reading) -> Result<Vec<Mention<'_>>, Flaw> {
    let entries = match kind_of(step, reading)? {
        ("expert", _) => std::slice::from_ref(step),
        ("parallel", entries) => Some(reading.list(entries, "parallel")?)
            .filter(|entries| !entries.is_empty())
            .ok_or_else(|| entries.flaw(say!(reading.0, "workflow-empty-parallel")))?,
        _ => &[],
    };
    let mention = |entry| {
        let entry: &Yaml = entry;
        reading.check_spelling(entry, &[&OF_EXPERT[..], &["expert"]].concat())?;
        let name = if entry.is_map() {
            entry.entry("expert").map_or_else(|| reading.required(entry, "expert", "parallel"), Ok)?
        } else {
            entry
        };
        let written = name.as_text().map(str::trim).filter(|text| !text.is_empty());
        Ok(Mention { written: written.ok_or_else(|| name.flaw(say!(reading.0, "workflow-no-name")))?, name, entry })
    };
    entries.iter().map(mention).collect()
}

fn placement(entry: &Yaml, member: &Member, reading: Reading) -> Result<Option<String>, Flaw> {
    let Some(label) = reading.text(entry, "on")? else { return Ok(None) };
    let label = match member.kind {
        Kind::External { .. } | Kind::Provider { .. } => Err(say!(reading.0, "worker-unfit", name = member.author)),
        _ => workers::label(label, reading.0),
    };
    label.map(Some).map_err(|problem| entry.get("on").unwrap_or(entry).flaw(problem))
}

fn node(step: &Yaml, mentions: &[Mention<'_>], pool: &Pool<'_>, reading: Reading) -> Result<Node, Flaw> {
    // A group's own `model`, `on`, `retries` and `instruction` hold for the members that have none.
    let part = |member, entry: &Yaml| {
        let holder = |key| if entry.get(key).is_some() { entry } else { step };
        let on = placement(holder("on"), &pool.members[member], reading)?;
        Ok(Part {
            member,
            instruction: reading.text(holder("instruction"), "instruction")?.unwrap_or_default().to_owned(),
            // A worker's models are known to that worker alone.
            model: match on {
                Some(_) => reading.text(holder("model"), "model")?.map(str::to_owned),
                None => pool.model(member, holder("model"))?,
            },
            on,
            retries: reading.number(holder("retries"), "retries", 0..=MOST_RETRIES)?.unwrap_or(0) as u32,
        })
    };
    let parts = || mentions.iter().map(|mention| part(pool.find(mention)?, mention.entry));
    let act = match kind_of(step, reading)? {
        ("expert", _) => Act::Expert(parts().next().transpose()?.unwrap_or_default()),
        ("parallel", _) => Act::Parallel(parts().collect::<Result<_, _>>()?),
        ("all_experts", _) if pool.members.is_empty() => return Err(step.flaw(say!(reading.0, "workflow-no-pool"))),
        ("all_experts", _) => {
            let members = (0..pool.members.len()).take(MOST_SIDE_BY_SIDE + 1);
            Act::AllExperts(members.map(|member| part(member, step)).collect::<Result<_, _>>()?)
        }
        ("manual", manual) => {
            reading.check_spelling(manual, &["content", "author", "reply_to"])?;
            Act::Manual {
                content: reading.value(reading.required(manual, "content", "manual")?, "content")?.to_owned(),
                author: reading.text(manual, "author")?.unwrap_or(USUAL_AUTHOR).to_owned(),
                reply_to: reading.number(manual, "reply_to", 1..=u32::MAX.into())?.map(|id| id as usize),
            }
        }
        (_, question) if question.is_map() => {
            let text = question.get("question").map_or_else(|| reading.required(question, "content", "approve"), Ok)?;
            Act::Approve(reading.value(text, "content")?.to_owned())
        }
        _ => Act::Approve(
            reading
                .text(step, "approve")?
                .filter(|text| !text.eq_ignore_ascii_case("true"))
                .unwrap_or_default()
                .to_owned(),
        ),
    };
    Ok(Node::new(reading.text(step, "id")?.map(str::to_owned), act))
}
