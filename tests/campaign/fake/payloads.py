"""The JSON of GitHub's objects, with every field that its OpenAPI description requires."""

_USER_LINKS = "avatar events followers following gists html organizations received_events repos starred subscriptions"
_REPOSITORY_LINKS = (
    "archive assignees blobs branches clone collaborators comments commits compare contents contributors deployments "
    "downloads events forks git_commits git_refs git_tags git hooks html issue_comment issue_events issues keys labels "
    "languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn "
    "tags teams trees"
)
_REPOSITORY_COUNTS = (
    "forks forks_count network_count open_issues open_issues_count size stargazers_count subscribers_count watchers "
    "watchers_count"
)
_EPOCH = "2020-01-01T00:00:00Z"


def _time(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _node(number, url, links=""):
    return {"id": number, "node_id": f"N_{number}", "url": url} | {f"{name}_url": url for name in links.split()}


class Payloads:
    def __init__(self, hub):
        self.hub = hub
        self.url = f"{hub.api_url}/repos/{hub.name}"

    def user(self, login):
        return _node(sum(login.encode()), f"{self.hub.api_url}/users/{login}", _USER_LINKS) | {
            "login": login,
            "type": "Bot" if login.endswith("[bot]") else "User",
            "gravatar_id": "",
            "site_admin": False,
        }

    def profile(self, login):
        return (
            self.user(login)
            | dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"])
            | dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0)
            | {"created_at": _EPOCH, "updated_at": _EPOCH}
        )

    def repository(self, name):
        return (
            _node(sum(name.encode()), f"{self.hub.api_url}/repos/{name}", _REPOSITORY_LINKS)
            | dict.fromkeys(_REPOSITORY_COUNTS.split(), 0)
            | dict.fromkeys(["description", "homepage", "language", "license", "mirror_url"])
            | dict.fromkeys(["archived", "disabled", "has_discussions", "has_pages", "private"], False)
            | dict.fromkeys(["has_downloads", "has_projects", "has_wiki"], True)
            | dict.fromkeys(["created_at", "pushed_at", "updated_at"], _EPOCH)
            | {
                "name": name.partition("/")[2],
                "full_name": name,
                "owner": self.user(name.partition("/")[0]),
                "fork": name != self.hub.name,
                "has_issues": self.hub.has_issues,
                "default_branch": "main",
            }
        )

    def label(self, name):
        return _node(sum(name.encode()), f"{self.url}/labels/{name}") | {
            "name": name,
            "description": "",
            "color": "ededed",
            "default": False,
            "archived_at": None,
            "archived_by": None,
        }

    def _written(self, post):
        return {
            "user": self.user(post.author),
            "author_association": self.hub.association(post.author),
            "created_at": _time(post.created),
            "updated_at": _time(post.updated),
            "body": post.body or None,
        }

    def _thread(self, issue, kind):
        return self._written(issue) | {
            "number": issue.number,
            "html_url": f"{self.hub.web_url}/{self.hub.name}/{kind}/{issue.number}",
            "title": issue.title,
            "state": "closed" if issue.closed else "open",
            "closed_at": _time(issue.closed),
            "labels": [self.label(name) for name in issue.labels],
            "assignee": None,
            "milestone": None,
            "locked": False,
        }

    def issue(self, issue):
        url = f"{self.url}/issues/{issue.number}"
        found = _node(issue.number, url, "comments events labels repository") | self._thread(issue, "issues")
        found["comments"] = len(issue.comments)
        if issue.branch:
            found["pull_request"] = {"url": url, "html_url": url, "diff_url": url, "patch_url": url}
        return found

    def comment(self, comment):
        return _node(comment.id, f"{self.url}/issues/comments/{comment.id}", "html issue") | self._written(comment)

    def _branch(self, repository, ref, sha):
        owner = repository.partition("/")[0]
        return {"label": f"{owner}:{ref}", "ref": ref, "sha": sha, "user": self.user(owner)} | {
            "repo": self.repository(repository)
        }

    def listed_pull(self, pull):
        url = f"{self.url}/pulls/{pull.number}"
        links = "comments commits issue review_comment review_comments statuses"
        return (
            _node(pull.number, url, f"{links} diff patch")
            | self._thread(pull, "pull")
            | {
                "_links": {name: {"href": url} for name in f"{links} html self".split()},
                "head": self._branch(pull.source, pull.branch, self.hub.head_of(pull)),
                "base": self._branch(self.hub.name, pull.base, self.hub.branches()[pull.base]),
                "draft": pull.draft,
                "merged_at": _time((pull.merged and pull.closed) or None),
                "merge_commit_sha": None,
                "auto_merge": None,
            }
        )

    def pull(self, pull):
        counts = ["additions", "changed_files", "comments", "commits", "deletions", "review_comments"]
        return (
            self.listed_pull(pull)
            | dict.fromkeys(counts, 0)
            | {"mergeable": None, "mergeable_state": "unknown", "merged": pull.merged, "merged_by": None}
            | {"maintainer_can_modify": False}
        )

    def review(self, pull, login, state):
        url = f"{self.url}/pulls/{pull.number}"
        return _node(1, url, "html pull_request") | {
            "user": self.user(login),
            "author_association": self.hub.association(login),
            "body": "",
            "state": state,
            "commit_id": self.hub.head_of(pull),
            "_links": {"html": {"href": url}, "pull_request": {"href": url}},
        }

    def changed_file(self, path):
        links = dict.fromkeys(["blob_url", "contents_url", "raw_url"], self.url)
        return (
            links
            | {"filename": path, "status": "modified", "sha": "0" * 40}
            | dict.fromkeys(["additions", "changes", "deletions"], 1)
        )
