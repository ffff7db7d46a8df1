//! A look for someone who is watching the session. It leaves no mark, so another caller's next answer is what it would
//! have been.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tokio::time::timeout;
use yam_driver::{Act, State};
use yam_matching::ground::{Use, suits};

use super::Live;
use crate::answer::{Answer, Attachment, Refusal};
use crate::commands::Watch;
use crate::view::{MOST_ITEMS_READ, Narrowing, Row};

const MOST_ROWS: usize = 1500;

impl Live {
    pub(super) async fn watch(&mut self, asked: &Watch, attachment: &mut Option<Attachment>) -> Answer {
        let limit = self.session.step_limit();
        if let Some(name) = &asked.reveal {
            let element = self.refs.find(name)?.element.handle;
            self.leave_frames();
            timeout(limit, self.session.screen()?.act(&Act::Reveal(element)))
                .await
                .map_err(|_| Refusal::unanswered())??;
        }
        let view = self.view(Some(MOST_ITEMS_READ)).await?;
        let secrets = self.session.secrets().clone();
        let covered = secrets.spelled_out();
        let picture = timeout(limit, self.session.screen()?.picture(None, &covered)).await;
        let picture = picture.map_err(|_| Refusal::unanswered())??;
        *attachment = Some(match picture.extension {
            "txt" => Attachment::Text(String::from_utf8_lossy(&picture.bytes).into_owned()),
            _ => Attachment::Png(BASE64_STANDARD.encode(picture.bytes)),
        });
        let (rows, _) = view.rows(None, Narrowing::Usual, false, &secrets);
        let rows: Vec<Value> = rows.iter().take(MOST_ROWS).map(|row| self.watched(row)).collect();
        let size = view.documents.first().map(|document| document.tree.view);
        Ok(json!({"url": secrets.text(view.url()), "size": size, "rows": rows}))
    }

    fn watched(&mut self, row: &Row) -> Value {
        let (tree, node) = (&row.document.tree, row.node());
        let takes = |purpose| suits(tree, row.item.node, purpose);
        let kind = match node.role.as_str() {
            _ if node.tag == "select" => "select",
            _ if takes(Use::Type) => "field",
            _ if takes(Use::Check) => "box",
            _ => "other",
        };
        json!({
            "ref": self.refs.number_of(row).map(|number| format!("e{number}")),
            "depth": row.depth, "role": row.role(), "name": row.name, "value": row.value, "kind": kind,
            "isChecked": node.is(State::Checked),
            // A frame's boxes are its own, and say nothing of where they are in the picture.
            "box": (row.document.frames.is_empty() && !node.is(State::Behind)).then_some(node.rect),
        })
    }
}
