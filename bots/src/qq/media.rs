//! Images, files, video and voice, in both directions.

use base64::prelude::*;
use md5::{Digest, Md5};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Qq;
use super::api::Api;
use super::scene::Scene;
use super::send::Body;
use crate::net::{self, Loose};
use crate::{Media, MediaKind, MessageId, SendError, Stamp};

/// Larger files go in blocks.
const LARGEST_INLINE: usize = 4 << 20;
/// What QQ calls a file's first 10 MB.
const HEAD_BYTES: usize = 10_002_432;

#[derive(Serialize, Deserialize)]
pub struct Uploaded {
    file_info: String,
}

#[derive(Serialize)]
struct Upload<'a> {
    file_type: u8,
    file_name: &'a str,
    srv_send_msg: bool,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    FileData(String),
    UploadId(String),
}

#[derive(Serialize)]
struct Announcement<'a> {
    file_type: u8,
    file_name: &'a str,
    file_size: usize,
    md5: String,
    sha1: String,
    md5_10m: String,
}

#[derive(Deserialize)]
struct Plan {
    upload_id: String,
    block_size: Loose,
    parts: Vec<PlannedPart>,
}

#[derive(Deserialize)]
struct PlannedPart {
    index: u32,
    presigned_url: Url,
}

#[derive(Serialize)]
struct PartDone<'a> {
    upload_id: &'a str,
    part_index: u32,
    block_size: usize,
    md5: String,
}

impl Qq {
    pub(super) async fn post_media(
        &self,
        scene: Scene<'_>,
        media: &Media,
        stamp: Option<&Stamp>,
    ) -> Result<Option<MessageId>, SendError> {
        if scene.is_guild() {
            return Err(SendError::Unsupported);
        }
        // Whatever became of an upload, no message has left.
        let uploaded = upload(&self.api, scene, media).await.map_err(|error| match error {
            SendError::MayHaveArrived(why) => SendError::Retry(why),
            other => other,
        });
        self.post_body(scene, Body::Media { media: uploaded? }, stamp).await
    }
}

async fn upload(api: &Api, scene: Scene<'_>, Media { kind, name, bytes }: &Media) -> Result<Uploaded, SendError> {
    let file_type = match kind {
        _ if bytes.len() > net::LARGEST_FILE => return Err(net::too_large()),
        MediaKind::Image if bytes.len() <= 30 << 20 => 1,
        MediaKind::Video => 2,
        // A voice note must be SILK, so other sound goes as a file.
        MediaKind::Audio
            if bytes.len() <= 20 << 20 && bytes.strip_prefix(b"\x02").unwrap_or(bytes).starts_with(b"#!SILK") =>
        {
            3
        }
        MediaKind::Image | MediaKind::Audio | MediaKind::File => 4,
    };
    let source = match bytes.len() {
        ..=LARGEST_INLINE => Source::FileData(BASE64_STANDARD.encode(bytes)),
        _ => Source::UploadId(upload_blocks(api, scene, file_type, name, bytes).await?),
    };
    api.post(&scene.path("files"), &Upload { file_type, file_name: name, srv_send_msg: false, source }).await
}

async fn upload_blocks(
    api: &Api,
    scene: Scene<'_>,
    file_type: u8,
    file_name: &str,
    bytes: &[u8],
) -> Result<String, SendError> {
    let md5 = |bytes: &[u8]| hex::encode(Md5::digest(bytes));
    let announcement = Announcement {
        file_type,
        file_name,
        file_size: bytes.len(),
        md5: md5(bytes),
        sha1: hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, bytes)),
        md5_10m: md5(&bytes[..bytes.len().min(HEAD_BYTES)]),
    };
    let Plan { upload_id, block_size, mut parts } = api.post(&scene.path("upload_prepare"), &announcement).await?;
    // The docs count parts from 0 and the service from 1, so only their order is used.
    parts.sort_by_key(|part| part.index);
    let block_size = block_size.0.parse().ok().filter(|&size| size > 0).unwrap_or(bytes.len());
    for (part, block) in parts.into_iter().zip(bytes.chunks(block_size)) {
        let response = api.client.put(part.presigned_url).body(block.to_vec()).send().await.map_err(net::send_error)?;
        if !response.status().is_success() {
            return Err(SendError::Refused(response.status().to_string()));
        }
        let done = PartDone { upload_id: &upload_id, part_index: part.index, block_size: block.len(), md5: md5(block) };
        api.post::<IgnoredAny>(&scene.path("upload_part_finish"), &done).await?;
    }
    Ok(upload_id)
}
