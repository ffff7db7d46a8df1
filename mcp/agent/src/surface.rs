//! The `surface_*` tools, which are the commands of `yam-sessions`.

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock};
use yam_sessions::{Attachment, Code, Reply, Status, Tool};

pub(crate) fn result_of(tool: Tool, Reply { envelope, attachment }: Reply) -> Result<CallToolResult, ErrorData> {
    let text = match (&envelope.error, &envelope.result) {
        (Some(error), _) if error.code == Code::OutsideProject => {
            return Err(ErrorData::invalid_params(error.message.clone(), None));
        }
        (None, Some(bare)) if tool == Tool::Trajectory => bare.to_string(),
        _ => serde_json::to_string(&envelope).unwrap_or_default(),
    };
    let attached = attachment.map(|attachment| match attachment {
        Attachment::Png(data) => ContentBlock::image(data, "image/png"),
        Attachment::Text(text) => ContentBlock::text(text),
    });
    let content = [ContentBlock::text(text)].into_iter().chain(attached).collect();
    Ok(if envelope.status == Status::Succeeded {
        CallToolResult::success(content)
    } else {
        CallToolResult::error(content)
    })
}
