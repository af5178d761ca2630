//! Search by meaning, where a model is set for embeddings. A text is embedded once, by the first search that needs it.

use std::sync::Arc;

use anyhow::Result;

use super::{Hit, Memory};
use crate::models::Order;
use crate::people::credentials::fingerprint;
use crate::text::{Language, plain, shorten};

/// Passages of notes, and as many of the latest exchanges.
const MOST_COMPARED: usize = 500;
const MOST_FOUND: usize = 3;
const TEXTS_PER_CALL: usize = 100;
const LONGEST_EMBEDDED: usize = 1000;
const LEAST_LIKENESS: f32 = 0.3;

impl Memory {
    /// If the model fails, the words alone decide.
    pub(super) async fn near_in_meaning(self: &Arc<Self>, order: &Order, query: &str) -> Result<Vec<Hit>> {
        let models = self.models.get();
        let Some(model) = models.chains.helpers.embedder.as_ref().map(|model| model.id.clone()) else {
            return Ok(Vec::new());
        };
        let key = move |hit: &Hit| fingerprint(&format!("{model} {}", hit.text));
        let key_of = key.clone();
        let known = self.with_index(order.payer, move |memory, party, index| {
            let hits = memory.look_up(party, index, &[], MOST_COMPARED)?.into_iter().filter(|hit| !hit.text.is_empty());
            hits.map(|hit| Ok((index.vector(&key_of(&hit))?, hit))).collect::<Result<Vec<_>>>()
        });
        let mut candidates = known.await?;
        let unknown = candidates.iter().filter(|(vector, _)| vector.is_none()).map(|(_, hit)| &*hit.text);
        let texts: Vec<String> =
            [query].into_iter().chain(unknown).map(|text| shorten(text, LONGEST_EMBEDDED)).collect();
        let mut vectors = Vec::new();
        for batch in texts.chunks(TEXTS_PER_CALL).filter(|_| !candidates.is_empty()) {
            match models.embed(order, &batch.iter().map(String::as_str).collect::<Vec<_>>()).await {
                Some(Ok(more)) => vectors.extend(more),
                Some(Err(setback)) => {
                    tracing::warn!("{}", plain(&setback.explain(Language::of_system())));
                    break;
                }
                None => break,
            }
        }
        let (mut vectors, mut learnt) = (vectors.into_iter(), Vec::new());
        let Some(sought) = vectors.next() else { return Ok(Vec::new()) };
        for ((slot, hit), vector) in candidates.iter_mut().filter(|(vector, _)| vector.is_none()).zip(vectors) {
            learnt.push((key(hit), slot.insert(vector).clone()));
        }
        self.with_index(order.payer, move |_, _, index| index.keep_vectors(&learnt)).await?;
        let mut ranked: Vec<(f32, Hit)> =
            candidates.into_iter().filter_map(|(vector, hit)| Some((likeness(&sought, &vector?), hit))).collect();
        ranked.retain(|(likeness, _)| *likeness >= LEAST_LIKENESS);
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        Ok(ranked.into_iter().take(MOST_FOUND).map(|(_, hit)| hit).collect())
    }
}

/// The cosine of the angle between them.
fn likeness(one: &[f32], other: &[f32]) -> f32 {
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(x, y)| x * y).sum::<f32>();
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt()
}
