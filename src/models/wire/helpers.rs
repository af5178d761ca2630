//! The calls that are no completion: speech to text, text to speech, and embeddings.

use base64::prelude::*;
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde::{Deserialize, Serialize};

use super::{Provider, parse};
use crate::config::vendors::Dialect;
use crate::models::{Fault, FaultKind};

/// What Gemini's raw sound is: 16-bit samples, one channel.
const SAMPLES_PER_SECOND: u32 = 24_000;

#[derive(Serialize)]
struct Text<'a> {
    text: &'a str,
}

#[derive(Serialize)]
struct Content<'a> {
    parts: [Text<'a>; 1],
}

impl Provider {
    pub async fn transcribe(&self, model: &str, extension: &str, sound: Vec<u8>) -> Result<String, Fault> {
        #[derive(Deserialize)]
        struct Transcript {
            text: String,
        }
        let form = Form::new()
            .text("model", model.to_owned())
            .part("file", Part::bytes(sound).file_name(format!("voice.{extension}")));
        let body = self.fetch(self.request(Method::POST, "audio/transcriptions", 0).multipart(form)).await?;
        Ok(parse::<Transcript>(&String::from_utf8_lossy(&body))?.text)
    }

    pub async fn speak(&self, model: &str, voice: Option<&str>, input: &str) -> Result<Vec<u8>, Fault> {
        #[derive(Serialize)]
        struct Body<'a> {
            model: &'a str,
            input: &'a str,
            voice: &'a str,
            response_format: &'static str,
        }
        if self.settings.dialect == Dialect::Gemini {
            return self.speak_as_gemini(model, voice.unwrap_or("Kore"), input).await;
        }
        let body = Body { model, input, voice: voice.unwrap_or("alloy"), response_format: "opus" };
        Ok(self.fetch(self.request(Method::POST, "audio/speech", 0).json(&body)).await?.into())
    }

    async fn speak_as_gemini(&self, model: &str, voice: &str, text: &str) -> Result<Vec<u8>, Fault> {
        let speech = serde_json::json!({"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice}}});
        let body = serde_json::json!({
            "contents": [Content { parts: [Text { text }] }],
            "generationConfig": {"responseModalities": ["AUDIO"], "speechConfig": speech},
        });
        let reply =
            self.fetch(self.request(Method::POST, &format!("models/{model}:generateContent"), 0).json(&body)).await?;
        let sound = parse::<super::gemini::Chunk>(&String::from_utf8_lossy(&reply))?.into_sound();
        let sound = sound
            .and_then(|data| BASE64_STANDARD.decode(data).ok())
            .ok_or_else(|| Fault::new(FaultKind::Empty, "no sound"))?;
        Ok(if sound.starts_with(b"RIFF") { sound } else { as_wave(&sound) })
    }

    /// A vector for each text, in order.
    pub async fn embed(&self, model: &str, input: &[&str]) -> Result<Vec<Vec<f32>>, Fault> {
        #[derive(Serialize)]
        struct Body<'a> {
            model: &'a str,
            input: &'a [&'a str],
        }
        #[derive(Deserialize)]
        struct Vectors {
            data: Vec<Vector>,
        }
        #[derive(Deserialize)]
        struct Vector {
            #[serde(default)]
            index: usize,
            embedding: Vec<f32>,
        }
        let request = match (self.settings.dialect, self.key(0)) {
            (Dialect::Gemini, Some(key)) => {
                self.request(Method::POST, "openai/embeddings", usize::MAX).bearer_auth(key)
            }
            _ => self.request(Method::POST, "embeddings", 0),
        };
        let mut vectors =
            parse::<Vectors>(&String::from_utf8_lossy(&self.fetch(request.json(&Body { model, input })).await?))?.data;
        vectors.sort_by_key(|vector| vector.index);
        let vectors = Some(vectors).filter(|vectors| vectors.len() == input.len());
        Ok(vectors
            .ok_or_else(|| Fault::new(FaultKind::Empty, "too few vectors"))?
            .into_iter()
            .map(|vector| vector.embedding)
            .collect())
    }
}

fn as_wave(samples: &[u8]) -> Vec<u8> {
    let length = u32::try_from(samples.len()).unwrap_or(u32::MAX);
    let format =
        [16, 0x0001_0001, SAMPLES_PER_SECOND, SAMPLES_PER_SECOND * 2, 0x0010_0002].map(u32::to_le_bytes).concat();
    [
        b"RIFF",
        &length.saturating_add(36).to_le_bytes()[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &length.to_le_bytes(),
        samples,
    ]
    .concat()
}
