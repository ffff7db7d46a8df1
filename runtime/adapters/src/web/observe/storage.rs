//! Reading and restoring web storage and IndexedDB.

use yam_driver::{Fault, Page, Result};
use yam_formats::run::storage::{Item, Origin};

use crate::web::session::WebSession;

impl WebSession {
    /// Reads the storage of each origin. The current page is read in place. Other origins are visited in a tab of their
    /// own, if they have been open since they were last read.
    pub(crate) async fn read_origins(&mut self, most_bytes: u32) -> Result<Vec<Origin>> {
        let page: Page = self.eval_in(self.tab_id(), "page", ()).await?;
        let current = url::Url::parse(&page.url)
            .ok()
            .map(|url| url.origin())
            .filter(url::Origin::is_tuple)
            .map(|o| o.ascii_serialization());
        let mut others =
            self.world.change(|world| std::mem::replace(&mut world.unread_origins, current.iter().cloned().collect()));
        if let Some(current) = current {
            others.remove(&current);
            let read = self.read_origin(&current, most_bytes).await?;
            self.origins.insert(current, read);
        }
        if !others.is_empty() {
            let frames = std::mem::take(&mut self.frames);
            let tab = self.new_tab().await?;
            self.visited.push(tab.clone());
            let read = async {
                for origin in &others {
                    self.visit_empty_page_of(origin).await?;
                    let read = self.read_origin(origin, most_bytes).await?;
                    // Session storage belongs to a tab, so this one has none.
                    let session_storage = self.origins.remove(origin).unwrap_or_default().session_storage;
                    self.origins.insert(origin.clone(), Origin { session_storage, ..read });
                }
                Ok::<_, Fault>(())
            };
            let read = read.await;
            self.visited.pop();
            self.frames = frames;
            drop(self.protocol.close_tab(&tab));
            self.world.change(|world| {
                world.tabs.retain(|other| other.id != tab);
                world.unread_origins.retain(|origin| !others.contains(origin));
            });
            read?;
        }
        Ok(self.origins.values().filter(|origin| !origin.is_empty()).cloned().collect())
    }

    async fn read_origin(&self, origin: &str, most_bytes: u32) -> Result<Origin> {
        let [local_storage, session_storage]: [Vec<Item>; 2] = self.eval_in(self.tab_id(), "storage", ()).await?;
        let databases = self.read_databases(most_bytes).await?;
        Ok(Origin {
            origin: origin.to_owned(),
            local_storage,
            session_storage,
            indexed_db: databases.kept,
            omitted_databases: databases.omitted,
        })
    }

    pub(crate) async fn write_origins(&mut self, origins: &[Origin]) -> Result<()> {
        for origin in origins {
            self.visit_empty_page_of(&origin.origin).await?;
            self.eval::<()>("restore", [&origin.local_storage, &origin.session_storage]).await?;
            if !origin.indexed_db.is_empty() {
                self.write_databases(&origin.indexed_db).await?;
            }
            self.origins.insert(origin.origin.clone(), origin.clone());
        }
        if !origins.is_empty() {
            let channel = self.tab_channel()?;
            drop(self.protocol.serve_empty_pages(&channel, false));
            self.navigate("about:blank").await?;
            self.protocol.forget_history(&channel);
        }
        Ok(())
    }

    async fn visit_empty_page_of(&mut self, origin: &str) -> Result<()> {
        self.protocol.serve_empty_pages(&self.tab_channel()?, true).await?;
        self.navigate(origin).await.map(drop)
    }
}
