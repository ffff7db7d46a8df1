//! The `surface_*` tools: sessions with a browser, an API or a terminal program.

mod acting;
mod connect;
mod hold;
mod looking;
mod naming;
mod predicate;
mod refs;
mod requests;
mod session;

use std::sync::Arc;
use std::time::Instant;

use base64::Engine;
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use yam_formats::disk::{self, Keep};
use yam_formats::trajectory::CallKind;
use yam_operations::OUTSIDE;

pub(crate) use self::session::AgentSession;
use crate::envelope::{Refusal, ToolResult, enveloped, new_id};
use crate::server::{Caller, Server};

const LARGEST_PICTURE: usize = 5 << 20;

impl Server {
    pub(crate) async fn surface_tool(
        &self,
        name: &str,
        given: Value,
        unknown: Option<String>,
        caller: &Caller,
    ) -> Result<CallToolResult, ErrorData> {
        if name == "trajectory"
            && let Some(trajectory) = &self.trajectory
        {
            let answer = json!({"path": trajectory.path.to_string_lossy(), "calls": trajectory.calls()});
            return Ok(CallToolResult::success(vec![ContentBlock::text(answer.to_string())]));
        }
        let clock = Instant::now();
        let mut picture = None;
        let answer = match unknown {
            Some(key) => Err(Refusal::invalid(format!("there is no argument `{key}`; see the tool's input schema"))),
            None => self.answer(name, given, caller, &mut picture).await,
        };
        if let Err(refusal @ Refusal { code: OUTSIDE, .. }) = &answer {
            return Err(ErrorData::invalid_params(self.secrets.prose(&refusal.message, &[]), None));
        }
        let mut result = enveloped(answer, clock.elapsed(), &self.secrets);
        result.content.extend(picture);
        Ok(result)
    }

    fn open_sessions(&self) -> Vec<Arc<AgentSession>> {
        self.sessions.lock().values().cloned().collect()
    }

    async fn answer(
        &self,
        name: &str,
        given: Value,
        caller: &Caller,
        picture: &mut Option<ContentBlock>,
    ) -> ToolResult {
        match name {
            "targets" => return connect::targets(given).await,
            "connect" => {
                return caller
                    .stop
                    .run_until_cancelled(self.connect(given, caller))
                    .await
                    .unwrap_or(Err(Refusal::stopped()));
            }
            "sessions" => {
                return Ok(
                    json!({"sessions": self.open_sessions().iter().map(|session| session.listed()).collect::<Vec<_>>()}),
                );
            }
            _ => {}
        }
        let id = given["session"]
            .as_str()
            .ok_or_else(|| Refusal::invalid("`session` is missing; surface_connect gives one"))?;
        let session = self.open_sessions().into_iter().find(|session| session.id == id);
        let session = session.ok_or_else(|| {
            Refusal::failed(
                "SESSION_NOT_FOUND",
                format!("there is no session {id}; call surface_sessions or surface_connect"),
            )
        })?;
        let kind = match name {
            "capabilities" => return Ok(session.capabilities()),
            "events" => return Ok(session.history()),
            "control" => return session.control(given["action"].as_str().unwrap_or("status"), &caller.holder()),
            "close" => {
                session.hold().ensure_free()?;
                self.close(&session).await;
                return Ok(json!({"closed": true}));
            }
            "screenshot" => return session.until_closed(caller, self.screenshot(&session, picture)).await,
            "describe" => {
                return session.until_closed(caller, async { session.state.lock().await.describe(&given).await }).await;
            }
            _ => CallKind::parse(name).ok_or_else(|| Refusal::invalid("there is no such tool"))?,
        };
        self.recorded_call(&session, kind, given, caller).await
    }

    async fn screenshot(&self, session: &AgentSession, picture: &mut Option<ContentBlock>) -> ToolResult {
        let mut state = session.state.lock().await;
        let limit = state.limit();
        let taken = tokio::time::timeout(limit, state.session.screen()?.picture(None, &self.secrets.spelled_out()))
            .await
            .map_err(|_| looking::unanswered())??;
        let path = self.folder().join("screenshots").join(format!("{}.{}", new_id("shot"), taken.extension));
        disk::replace(&path, &taken.bytes, Keep::Private)?;
        *picture = Some(match taken.extension {
            "txt" => ContentBlock::text(String::from_utf8_lossy(&taken.bytes)),
            _ if taken.bytes.len() > LARGEST_PICTURE => {
                ContentBlock::text("The picture is too large to send; it is at `path`.")
            }
            _ => ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(&taken.bytes), "image/png"),
        });
        Ok(json!({"path": path.to_string_lossy()}))
    }

    /// Where screenshots and downloads go.
    fn folder(&self) -> std::path::PathBuf {
        self.trajectory
            .as_ref()
            .and_then(|trajectory| trajectory.path.parent())
            .map_or_else(yam_os::files::users_own_folder, Into::into)
    }

    async fn close(&self, session: &AgentSession) {
        self.sessions.lock().remove(&session.id);
        session.close().await;
    }

    pub(crate) async fn close_all(&self) {
        for session in self.open_sessions() {
            self.close(&session).await;
        }
    }
}
