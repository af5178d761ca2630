//! A world's entry form, and the profiles that fill it in.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ids::slug;
use super::refusal::{Faults, Flaw};
use crate::given::Given;
use crate::text::{half_width, one_line, say};

pub const MOST_FIELDS: usize = 32;
const LONGEST_LABEL: usize = 100;
pub const LONGEST_VALUE: usize = 2000;
const FIELDS: &str = "entryProfileSchema.fields";

/// By field id.
pub type Profile = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
#[schema(as = ProfileValue)]
pub enum Value {
    Flag(bool),
    #[schema(value_type = f64)]
    Number(serde_json::Number),
    Text(String),
    List(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ProfileFieldType)]
pub enum Kind {
    String,
    #[serde(rename = "string[]")]
    List,
    Number,
    Boolean,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = EntryProfileSchema)]
pub struct Form {
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ProfileField)]
pub struct Field {
    pub field_id: String,
    pub label: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub required: bool,
    pub searchable: bool,
    #[schema(required)]
    pub description: Option<String>,
    pub examples: Vec<Value>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = EntryProfileSchemaInput)]
pub struct FormDraft {
    #[schema(value_type = Vec<FieldDraft>)]
    fields: Given<Vec<Given<FieldDraft>>>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = ProfileFieldInput)]
pub struct FieldDraft {
    #[schema(value_type = Option<String>)]
    field_id: Given<String>,
    #[schema(value_type = Option<String>)]
    label: Given<String>,
    #[serde(rename = "type")]
    #[schema(value_type = Kind)]
    kind: Given<Kind>,
    #[schema(value_type = Option<bool>)]
    required: Given<bool>,
    #[schema(value_type = Option<bool>)]
    searchable: Given<bool>,
    #[schema(value_type = Option<String>)]
    description: Given<String>,
    #[schema(value_type = Option<Vec<Value>>)]
    examples: Given<Vec<Value>>,
}

/// One line of a profile, as it is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ProfileEntry)]
pub struct Fact {
    pub field_id: String,
    pub label: String,
    pub value: Value,
    /// Only then is it shown to others.
    pub searchable: bool,
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => formatter.write_str(if *flag { "✓" } else { "✗" }),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => formatter.write_str(&one_line(text)),
            Self::List(items) => formatter.write_str(&one_line(&items.join(", "))),
        }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.label, self.value)
    }
}

impl Value {
    fn kind(&self) -> Kind {
        match self {
            Self::Flag(_) => Kind::Boolean,
            Self::Number(_) => Kind::Number,
            Self::Text(_) => Kind::String,
            Self::List(_) => Kind::List,
        }
    }

    /// Without stray spaces and blank items. `None` if nothing is left.
    fn tidied(self) -> Option<Self> {
        let tidy = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        match self {
            Self::Text(text) => tidy(text).map(Self::Text),
            Self::List(items) => Some(Vec::from_iter(items.into_iter().filter_map(tidy)))
                .filter(|items| !items.is_empty())
                .map(Self::List),
            Self::Flag(_) | Self::Number(_) => Some(self),
        }
    }
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::List => "string[]",
            Self::Number => "number",
            Self::Boolean => "boolean",
        }
    }

    /// The value that a person means by typing this.
    pub fn read(self, typed: &str) -> Option<Value> {
        let word = half_width(typed).trim().trim_end_matches(['.', '!', '。']).to_lowercase();
        let value = match self {
            Self::String => Value::Text(typed.to_owned()),
            Self::List => Value::List(typed.split([',', '，', '、', ';', '；', '\n']).map(str::to_owned).collect()),
            Self::Number => Value::Number(word.parse().ok()?),
            Self::Boolean => Value::Flag(match word.as_str() {
                "yes" | "y" | "true" | "是" | "是的" | "对" | "有" | "可以" => true,
                "no" | "n" | "false" | "否" | "不" | "不是" | "没有" | "不可以" => false,
                _ => return None,
            }),
        };
        value.tidied()
    }
}

impl FieldDraft {
    fn settle(self, place: usize, faults: &mut Faults) -> Field {
        let path = |key: &str| format!("{FIELDS}.{key}");
        let mut text = |key: &str, given: Given<String>, longest| {
            let text: String = one_line(&faults.optional(&path(key), given, "string")?);
            faults.limit(&path(key), &text, longest);
            Some(text).filter(|text| !text.is_empty())
        };
        let (id, label) = (text("fieldId", self.field_id, LONGEST_LABEL), text("label", self.label, LONGEST_LABEL));
        let description = text("description", self.description, LONGEST_VALUE);
        let field_id = id.or_else(|| label.as_deref().map(slug)).unwrap_or_default();
        if field_id.is_empty() {
            faults.add(&path("fieldId"), Flaw::Required, say!(faults.language, "world-field-nameless", place = place));
        }
        let kind = if let Given::Is(kind) = self.kind {
            kind
        } else {
            faults.add(&path("type"), Flaw::Invalid, say!(faults.language, "world-field-type", place = place));
            Kind::String
        };
        let examples = faults.optional(&path("examples"), self.examples, "array").unwrap_or_default();
        faults.limit(
            &path("examples"),
            &Vec::from_iter(examples.iter().map(Value::to_string)).join(" "),
            LONGEST_VALUE,
        );
        Field {
            label: label.unwrap_or_else(|| field_id.clone()),
            required: faults.optional(&path("required"), self.required, "boolean").unwrap_or(true),
            searchable: faults.optional(&path("searchable"), self.searchable, "boolean").unwrap_or(false),
            field_id,
            kind,
            description,
            examples,
        }
    }
}

impl FormDraft {
    pub(super) fn settle(self, faults: &mut Faults) -> Form {
        let language = faults.language;
        let Some(drafts) = faults.required(FIELDS, self.fields, None, "array") else { return Form::default() };
        if !(1..=MOST_FIELDS).contains(&drafts.len()) {
            faults.add(FIELDS, Flaw::Invalid, say!(language, "world-fields-count", limit = MOST_FIELDS));
            return Form::default();
        }
        let mut fields = Vec::<Field>::new();
        for (place, draft) in (1..).zip(drafts) {
            let Some(draft) = faults.required(FIELDS, draft, None, "object") else { continue };
            let field = draft.settle(place, faults);
            if !field.field_id.is_empty() && fields.iter().any(|other| other.field_id == field.field_id) {
                let message = say!(language, "world-field-twice", id = field.field_id);
                faults.add(&format!("{FIELDS}.fieldId"), Flaw::Duplicate, message);
            }
            fields.push(field);
        }
        if !fields.iter().any(|field| field.required) {
            faults.add(&format!("{FIELDS}.required"), Flaw::Invalid, say!(language, "world-none-required"));
        }
        if !fields.iter().any(|field| field.searchable) {
            faults.add(&format!("{FIELDS}.searchable"), Flaw::Invalid, say!(language, "world-none-searchable"));
        }
        Form { fields }
    }
}

impl Field {
    fn value<'a>(&self, profile: &'a Profile) -> Option<&'a Value> {
        profile.get(&self.field_id).filter(|value| value.kind() == self.kind)
    }
}

impl Form {
    pub(super) fn fill(&self, mut given: BTreeMap<String, Given<Value>>, faults: &mut Faults) -> Profile {
        let mut profile = Profile::new();
        for Field { field_id: id, kind, required, .. } in &self.fields {
            let value = match given.remove(id).unwrap_or_default() {
                Given::Absent => None,
                Given::Is(value) if value.kind() == *kind => value.tidied(),
                Given::Is(_) | Given::Wrong(_) => {
                    faults.expect(id, kind.name());
                    continue;
                }
            };
            match value {
                Some(value) => {
                    faults.limit(id, &value.to_string(), LONGEST_VALUE);
                    profile.insert(id.clone(), value);
                }
                None if *required => faults.miss(id),
                None => {}
            }
        }
        given.keys().for_each(|id| faults.add(id, Flaw::Unknown, say!(faults.language, "world-field-unknown")));
        profile
    }

    /// What keeps a stored profile from passing. A value whose field has gone is no obstacle.
    pub fn lacking(&self, profile: &Profile) -> Vec<Field> {
        let lacks = |field: &&Field| {
            field.value(profile).is_none() && (field.required || profile.contains_key(&field.field_id))
        };
        self.fields.iter().filter(lacks).cloned().collect()
    }

    pub fn facts(&self, profile: &Profile) -> Vec<Fact> {
        let fact = |field @ Field { field_id, label, searchable, .. }: &Field| {
            let value = field.value(profile)?.clone();
            Some(Fact { field_id: field_id.clone(), label: label.clone(), value, searchable: *searchable })
        };
        self.fields.iter().filter_map(fact).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn answers_are_read_as_people_type_them() {
        let read = |kind: Kind, typed| kind.read(typed).map(|value| value.to_string());
        assert_eq!(read(Kind::List, " rust，围棋、 chess ;; ").unwrap(), "rust, 围棋, chess");
        assert_eq!(read(Kind::Number, "　１２．５ ").unwrap(), "12.5");
        assert_eq!([read(Kind::Boolean, "YES!").unwrap(), read(Kind::Boolean, "没有。").unwrap()], ["✓", "✗"]);
        assert_eq!(
            [read(Kind::Number, "1,200"), read(Kind::Boolean, "maybe"), read(Kind::List, " , ")],
            [None, None, None]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_is_read_passes_its_own_field(typed in "[ ,，yn是1-9.e]{0,6}|\\PC{0,20}", kind in prop::sample::select(vec![Kind::String, Kind::List, Kind::Number, Kind::Boolean])) {
            let Some(value) = kind.read(&typed) else { return Ok(()) };
            let (field_id, label) = ("a".to_owned(), "A".to_owned());
            let form = Form { fields: vec![Field { field_id, label, kind, required: true, searchable: true, description: None, examples: Vec::new() }] };
            let mut faults = Faults::new(Default::default());
            let profile = form.fill(BTreeMap::from([("a".to_owned(), Given::Is(value.clone()))]), &mut faults);
            prop_assert!(faults.finish(crate::worlds::Code::InvalidProfile).is_ok() && form.lacking(&profile).is_empty());
            prop_assert_eq!(&profile["a"], &value);
        }
    }
}
