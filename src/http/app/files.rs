//! The files of the caller's workspace.

use std::io;
use std::sync::Arc;

use axum::Json;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::IntoResponse;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Acting, Answer, DONE, Done, Parameters, Problem};
use crate::agent::memory::notes;
use crate::agent::workspace::Workspace;
use crate::denial::{Denial, Granted};
use crate::people;
use crate::text::{say, shorten};

const DEPTH: usize = 4;
const LONGEST_QUOTE: usize = 100;

impl Acting {
    /// Does something at a path of the caller's workspace, on a thread that may block.
    pub(super) async fn file<T: Send + 'static>(
        &self,
        path: String,
        work: impl FnOnce(&Workspace, &str) -> io::Result<T> + Send + 'static,
    ) -> Granted<T> {
        let (services, name) = (self.services(), shorten(&path, LONGEST_QUOTE));
        let (memory, owner) = (
            Arc::clone(&services.memory),
            services.store.read(|reader| people::known(reader, self.origin.owner)).await?,
        );
        let done = tokio::task::spawn_blocking(move || work(&memory.workspaces.open(&owner)?, &path)).await;
        done.unwrap_or_else(|error| Err(error.into())).map_err(|error| {
            let text = say!(self.origin.language, "file-failed", name = name, cause = error.to_string());
            if error.kind() == io::ErrorKind::NotFound { Denial::Missing(text) } else { Denial::Invalid(text) }
        })
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = WorkspaceFile)]
pub struct File {
    path: String,
    bytes: u64,
    #[schema(required)]
    modified: Option<Timestamp>,
    /// It is part of the memory.
    is_note: bool,
}

/// Lists the files, down to four folders deep.
#[utoipa::path(get, path = "/api/files", responses((status = OK, body = [File])))]
pub async fn list(acting: Acting) -> Answer<Vec<File>> {
    let list = acting.file(String::new(), |workspace, top| {
        let notes =
            std::collections::HashSet::<String>::from_iter(notes::files(workspace).into_iter().map(|note| note.path));
        let files = workspace.files(top, DEPTH).into_iter().map(|file| File {
            is_note: notes.contains(&file.path),
            modified: file.modified.and_then(|time| time.try_into().ok()),
            bytes: file.bytes,
            path: file.path,
        });
        Ok(files.collect())
    });
    Ok(Json(list.await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Place {
    /// From the top of the workspace.
    path: String,
}

/// Gives a file as a download, so that nothing in it can run as a page.
#[utoipa::path(get, path = "/api/file", params(Place), responses((status = OK, content_type = "application/octet-stream")))]
pub async fn read(acting: Acting, Parameters(Place { path }): Parameters<Place>) -> Result<impl IntoResponse, Problem> {
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, "attachment"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, acting.file(path, Workspace::read).await?))
}

/// Makes or replaces a file.
#[utoipa::path(put, path = "/api/file", params(Place), request_body(content_type = "application/octet-stream"), responses((status = NO_CONTENT)))]
pub async fn write(acting: Acting, Parameters(Place { path }): Parameters<Place>, body: axum::body::Body) -> Done {
    let content = crate::http::read(body).await?;
    acting.file(path, move |workspace, path| workspace.write(path, &content)).await?;
    DONE
}

/// Removes a file.
#[utoipa::path(delete, path = "/api/file", params(Place), responses((status = NO_CONTENT)))]
pub async fn remove(acting: Acting, Parameters(Place { path }): Parameters<Place>) -> Done {
    acting.file(path, Workspace::remove).await?;
    DONE
}
