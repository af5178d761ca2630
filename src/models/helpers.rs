//! Speech and embeddings, within the same caps as every other call. Their tokens are estimated.

use super::spend::{Bill, Demand};
use super::transcript::tokens_in;
use super::{Failure, Fault, Models, Order, Provider, Setback};
use crate::config::ModelSettings;

/// Compressed speech takes about this many bytes for each token that it is billed as.
const SOUND_BYTES_PER_TOKEN: usize = 100;
const SPOKEN_TOKENS_PER_TEXT_TOKEN: u64 = 8;

impl Models {
    /// `None` where no model is set for it, as with the next two.
    pub async fn transcribe(&self, order: &Order, extension: &str, sound: &[u8]) -> Option<Result<String, Setback>> {
        let (model, tokens) = (self.chains.helpers.transcriber.as_ref()?, (sound.len() / SOUND_BYTES_PER_TOKEN) as u64);
        let call = self.provider_of(model).transcribe(&model.id, extension, sound.to_vec());
        Some(self.metered(order, model, tokens, 0, call).await)
    }

    pub async fn speak(&self, order: &Order, voice: Option<&str>, text: &str) -> Option<Result<Vec<u8>, Setback>> {
        let (model, tokens) = (self.chains.helpers.speaker.as_ref()?, tokens_in(text.len()));
        let call = self.provider_of(model).speak(&model.id, voice, text);
        Some(self.metered(order, model, tokens, tokens * SPOKEN_TOKENS_PER_TEXT_TOKEN, call).await)
    }

    pub async fn embed(&self, order: &Order, texts: &[&str]) -> Option<Result<Vec<Vec<f32>>, Setback>> {
        let (model, tokens) =
            (self.chains.helpers.embedder.as_ref()?, tokens_in(texts.iter().map(|text| text.len()).sum()));
        Some(self.metered(order, model, tokens, 0, self.provider_of(model).embed(&model.id, texts)).await)
    }

    fn provider_of(&self, model: &ModelSettings) -> &Provider {
        &self.sources[model.provider].provider
    }

    async fn metered<T>(
        &self,
        order: &Order,
        model: &ModelSettings,
        input: u64,
        output: u64,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Setback> {
        let demand = Demand { model, input, output: Some(output.max(1)), copies: 1, reports_cost: false };
        let mut meter = self.ledger.reserve(order, demand).await.map_err(Setback::Cap)?;
        let result = call.await;
        (meter.reading.output, meter.bill) = (Some(output), if result.is_ok() { Bill::Whole } else { Bill::Nothing });
        result.map_err(|fault| Setback::Failure(Failure(vec![self.provider_of(model).blame(&model.id, &fault)])))
    }
}
