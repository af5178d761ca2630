//! What is known of a model: from `data/models.yaml`, and from `models:` in the settings.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::values::{self, Parsed};

/// What a message can hold besides text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    Image,
    Audio,
    Pdf,
}

/// Dollars for a million tokens. Reading or writing the cache costs what input does, unless it is given.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cached: Option<f64>,
    pub cache_write: Option<f64>,
}

impl Price {
    /// For a model whose price is not known when a limit needs one: about the dearest in common use.
    pub const ASSUMED: Self = Self { input: 5.0, output: 25.0, cached: Some(0.5), cache_write: None };
}

/// `None` is not known.
#[derive(Clone, Default, Deserialize)]
pub struct Facts {
    pub window: Option<u64>,
    pub longest_answer: Option<u64>,
    pub takes: Option<Vec<Medium>>,
    price: Option<Price>,
    /// For input of more tokens than this.
    long_price: Option<(u64, Price)>,
    #[serde(skip)]
    pub temperature: Option<f64>,
}

#[derive(Deserialize)]
pub struct Retirement {
    pub on: Date,
    pub successor: String,
}

#[derive(Deserialize)]
struct Catalogue {
    current: HashMap<String, Facts>,
    retired: HashMap<String, Retirement>,
}

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| crate::catalogue::parse(include_str!("../../data/models.yaml")));

/// Resellers put the vendor's name in front.
fn bare(id: &str) -> String {
    id.rsplit('/').next().unwrap_or(id).to_lowercase()
}

pub fn retirement(id: &str) -> Option<&'static Retirement> {
    CATALOGUE.retired.get(&bare(id))
}

impl Facts {
    pub(super) const KEYS: &[&str] =
        &["input_price", "output_price", "cached_price", "window", "longest_answer", "takes", "temperature"];

    pub fn of(id: &str) -> Self {
        CATALOGUE.current.get(&bare(id)).cloned().unwrap_or_default()
    }

    pub fn price(&self, input_tokens: u64) -> Option<Price> {
        self.long_price.filter(|(above, _)| input_tokens > *above).map(|(_, price)| price).or(self.price)
    }

    pub(super) fn set(&mut self, key: &str, value: &str) -> Parsed<()> {
        const MEDIA: [(&str, Option<Medium>); 4] = [
            ("text", None),
            ("image", Some(Medium::Image)),
            ("audio", Some(Medium::Audio)),
            ("pdf", Some(Medium::Pdf)),
        ];
        match key {
            "window" => self.window = Some(values::count(value)?),
            "longest_answer" => self.longest_answer = Some(values::count(value)?),
            "temperature" => self.temperature = Some(values::number(value, 0.0..=2.0)?),
            "takes" => {
                let media =
                    values::list(value).into_iter().filter_map(|name| values::one_of(&name, &MEDIA).transpose());
                self.takes = Some(media.collect::<Parsed<_>>()?);
            }
            _ => {
                let dollars = values::dollars(value)?;
                // Half a price must not make the other half free.
                let price = self.price.get_or_insert(Price { input: dollars, output: dollars, ..Price::default() });
                match key {
                    "input_price" => (price.input, price.cache_write) = (dollars, None),
                    "output_price" => price.output = dollars,
                    _ => price.cached = Some(dollars),
                }
                self.long_price = None;
            }
        }
        Ok(())
    }
}
