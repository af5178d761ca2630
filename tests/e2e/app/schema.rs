//! As much of JSON Schema as the document uses. It is stricter than the standard: a field that is not described is a fault.

use serde_json::Map;

use super::*;

pub struct Schemas<'a>(pub &'a Value);

impl Schemas<'_> {
    /// With references followed, and the parts of an `allOf` joined.
    fn resolve(&self, schema: &Value) -> Value {
        if let Some(pointer) = schema["$ref"].as_str() {
            return self.resolve(self.0.pointer(&pointer[1..]).unwrap_or_else(|| panic!("there is no {pointer}")));
        }
        let Some(parts) = schema["allOf"].as_array() else { return schema.clone() };
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for part in parts.iter().map(|part| self.resolve(part)) {
            properties.extend(part["properties"].as_object().cloned().unwrap_or_default());
            required.extend(items(&part["required"]));
        }
        json!({"type": "object", "properties": properties, "required": required})
    }

    /// The error has the place of the first value that does not fit.
    pub fn check(&self, schema: &Value, value: &Value) -> Result<(), String> {
        let schema = self.resolve(schema);
        if let Some(options) = schema["oneOf"].as_array() {
            let results = Vec::from_iter(options.iter().map(|option| self.check(option, value)));
            return if results.contains(&Ok(())) { Ok(()) } else { Err(format!("{results:?}")) };
        }
        if schema["type"].is_null() {
            return Ok(());
        }
        let is_of = |kind: &Value| match text(kind) {
            "null" => value.is_null(),
            "boolean" => value.is_boolean(),
            "integer" => value.is_u64() || value.is_i64(),
            "number" => value.is_number(),
            "string" => value.is_string(),
            "array" => value.is_array(),
            _ => value.is_object(),
        };
        let is_listed = schema["enum"].as_array().is_none_or(|known| known.contains(value));
        if !items(&schema["type"]).iter().any(is_of) || !is_listed {
            return Err(format!("{value} is no {schema}"));
        }
        value.as_array().into_iter().flatten().try_for_each(|item| self.check(&schema["items"], item))?;
        let Some(fields) = value.as_object() else { return Ok(()) };
        if let Some(name) = items(&schema["required"]).iter().find(|name| !fields.contains_key(text(name))) {
            return Err(format!("{name} is missing"));
        }
        fields.iter().try_for_each(|(name, field)| {
            match schema["properties"].get(name).or(schema.get("additionalProperties")) {
                Some(own) => self.check(own, field).map_err(|fault| format!("{name}: {fault}")),
                None if schema["properties"].is_null() => Ok(()),
                None => Err(format!("{name} is not described")),
            }
        })
    }

    /// The least value that fits, with `word` for each text.
    pub fn example(&self, schema: &Value, word: &str) -> Value {
        let schema = self.resolve(schema);
        match items(&schema["type"]).first().map(text) {
            _ if let Some(first) = schema["oneOf"].get(0) => self.example(first, word),
            _ if let Some(first) = schema["enum"].get(0) => first.clone(),
            Some("boolean") => json!(true),
            Some("integer" | "number") => json!(1),
            Some("string") => json!(word),
            Some("array") => json!([]),
            _ => {
                let required = items(&schema["required"]);
                Value::from_iter(
                    required.iter().map(|name| (text(name), self.example(&schema["properties"][text(name)], word))),
                )
            }
        }
    }
}

/// One value alone is a list of itself.
fn items(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| Vec::from_iter((!value.is_null()).then(|| value.clone())))
}
