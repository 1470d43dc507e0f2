"""The REST endpoints that the bot uses, with GitHub's errors and limits."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode

from tests.campaign.fake.hub import ACTIONS, git, now
from tests.campaign.fake.payloads import Payloads

MAX_BODY, MAX_TITLE = 65_536, 256


@dataclass
class Answer(Exception):
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def failure(status, message, *details, **headers):
    body = {"message": message, "documentation_url": "https://docs.github.com/rest", "status": str(status)}
    if details:
        body["errors"] = [{"resource": "Issue", "code": "custom", "message": detail} for detail in details]
    return Answer(status, body, {name.replace("_", "-"): str(value) for name, value in headers.items()})


def _invalid(detail):
    return failure(422, "Validation Failed", detail)


class Api:
    """One request. `route` is the path as the OpenAPI description spells it."""

    def __init__(self, hub, login, verb, path, query, body, page_size):
        self.hub, self.login, self.verb, self.path, self.query, self.body = hub, login, verb, path, query, body
        self.page_size = page_size
        self.json = Payloads(hub)
        self.route = None

    def answer(self):
        repository = "/repos/{owner}/{repo}"
        routes = {
            ("GET", "/user"): self.user,
            ("GET", repository): lambda: Answer(200, self.json.repository(self.hub.name)),
            ("GET", repository + "/collaborators/{username}/permission"): self.permission,
            ("GET", repository + "/issues"): self.list_issues,
            ("POST", repository + "/issues"): self.create_issue,
            ("GET", repository + "/issues/{issue_number}"): lambda n: Answer(200, self.json.issue(self.thread(n))),
            ("PATCH", repository + "/issues/{issue_number}"): self.edit_issue,
            ("GET", repository + "/issues/{issue_number}/comments"): self.list_comments,
            ("POST", repository + "/issues/{issue_number}/comments"): self.create_comment,
            ("PATCH", repository + "/issues/comments/{comment_id}"): self.edit_comment,
            ("POST", repository + "/issues/{issue_number}/labels"): self.add_labels,
            ("GET", repository + "/pulls"): self.list_pulls,
            ("POST", repository + "/pulls"): self.create_pull,
            ("PATCH", repository + "/pulls/{pull_number}"): self.edit_pull,
            ("GET", repository + "/pulls/{pull_number}/files"): self.list_files,
            ("GET", repository + "/pulls/{pull_number}/reviews"): self.list_reviews,
        }
        for (verb, route), handler in routes.items():
            pattern = re.sub(r"\{\w+\}", "([^/]+)", route.replace(repository, f"/repos/{self.hub.name}"))
            if verb == self.verb and (match := re.fullmatch(pattern, self.path, re.I)):
                self.route = route
                try:
                    if verb != "GET" and self.login is None:
                        raise failure(401, "Requires authentication")
                    return handler(*map(unquote, match.groups()))
                except Answer as refusal:
                    return refusal
        return failure(404, "Not Found")

    def thread(self, number):
        if int(number) not in self.hub.threads:
            raise failure(404, "Not Found")
        return self.hub.threads[int(number)]

    def need(self, scope, anyone=False, author=None):
        """People may post anywhere and edit their own posts; the Actions token needs its scope for either."""
        if self.login == ACTIONS and not self.hub.can_write(ACTIONS, scope):
            raise failure(403, "Resource not accessible by integration")
        if not (anyone or self.login == author or self.hub.can_write(self.login, scope)):
            raise failure(403, "Must have admin rights to Repository.")

    def check_sizes(self):
        if len(self.body.get("body", "")) > MAX_BODY:
            raise _invalid(f"body is too long (maximum is {MAX_BODY} characters)")
        if len(self.body.get("title", "")) > MAX_TITLE:
            raise _invalid(f"title is too long (maximum is {MAX_TITLE} characters)")

    def paged(self, items, payload):
        size, page = min(int(self.query.get("per_page", 30)), self.page_size), int(self.query.get("page", 1))
        headers = {}
        if page * size < len(items):
            url = f"{self.hub.api_url}{self.path}?"
            following, last = (urlencode(self.query | {"page": n}) for n in (page + 1, -(-len(items) // size)))
            headers["Link"] = f'<{url}{following}>; rel="next", <{url}{last}>; rel="last"'
        return Answer(200, [payload(item) for item in items[(page - 1) * size : page * size]], headers)

    def listed(self, threads):
        state = self.query.get("state", "open")
        chosen = [thread for thread in threads if state in ("all", "closed" if thread.closed else "open")]
        return sorted(chosen, key=lambda t: (t.created, t.number), reverse=self.query.get("direction") != "asc")

    def user(self):
        if self.login is None:
            raise failure(401, "Requires authentication")
        if self.login == ACTIONS:
            raise failure(403, "Resource not accessible by integration")
        return Answer(200, self.json.profile(self.login))

    def permission(self, login):
        if self.login != ACTIONS and self.login not in self.hub.maintainers:
            raise failure(403, "Must have push access to view collaborator permission.")
        level = "write" if login in self.hub.maintainers else "read"
        return Answer(
            200, {"permission": level, "role_name": level, "user": self.json.user(login) | {"role_name": level}}
        )

    def list_issues(self):
        wanted = set(filter(None, self.query.get("labels", "").split(",")))
        return self.paged(self.listed(t for t in self.hub.threads.values() if wanted <= set(t.labels)), self.json.issue)

    def create_issue(self):
        if not self.hub.has_issues:
            raise failure(410, "Issues are disabled for this repo")
        self.need("issues", anyone=True)
        self.check_sizes()
        labels = self.body.get("labels", []) if self.hub.can_write(self.login, "issues") else []
        return Answer(
            201,
            self.json.issue(self.hub.open(self.login, self.body["title"], self.body["body"].strip(), labels=labels)),
        )

    def edit(self, post, scope):
        self.need(scope, author=post.author)
        self.check_sizes()
        post.body, post.updated = self.body.get("body", post.body).strip(), now()
        if "title" in self.body:
            post.title = self.body["title"]
        if self.body.get("state") == "closed":
            self.hub.close(post)
        return post

    def edit_issue(self, number):
        return Answer(200, self.json.issue(self.edit(self.thread(number), "issues")))

    def list_comments(self, number):
        return self.paged(self.thread(number).comments, self.json.comment)

    def create_comment(self, number):
        self.need("issues", anyone=True)
        self.check_sizes()
        return Answer(
            201, self.json.comment(self.hub.comment(self.thread(number), self.login, self.body["body"].strip()))
        )

    def edit_comment(self, number):
        for thread in self.hub.threads.values():
            for comment in thread.comments:
                if comment.id == int(number):
                    return Answer(200, self.json.comment(self.edit(comment, "issues")))
        raise failure(404, "Not Found")

    def add_labels(self, number):
        thread = self.thread(number)
        self.need("pull-requests" if thread.branch else "issues")
        thread.labels = list(dict.fromkeys(thread.labels + self.body["labels"]))
        return Answer(200, [self.json.label(name) for name in thread.labels])

    def list_pulls(self):
        def wanted(pull):
            head = f"{pull.source.partition('/')[0]}:{pull.branch}"
            return self.query.get("head", head) == head and self.query.get("base", pull.base) == pull.base

        return self.paged(self.listed(filter(wanted, self.hub.pulls)), self.json.listed_pull)

    def create_pull(self):
        self.need("pull-requests", anyone=True)
        if self.login == ACTIONS and not self.hub.actions_may_open_pulls:
            raise failure(403, "GitHub Actions is not permitted to create or approve pull requests.")
        self.check_sizes()
        owner, _, branch = self.body["head"].rpartition(":")
        source = f"{owner}/{self.body.get('head_repo', self.hub.name.partition('/')[2])}" if owner else self.hub.name
        base = self.body["base"]
        if not self.hub.bare(source).exists() or branch not in self.hub.branches(source):
            raise _invalid("head is invalid")
        if self.body.get("draft") and not self.hub.has_drafts:
            raise _invalid("Draft pull requests are not supported in this repository.")
        if any((pull.source, pull.branch, pull.base) == (source, branch, base) for pull in self.hub.open_pulls):
            raise _invalid(f"A pull request already exists for {owner}:{branch}.")
        if source == self.hub.name and not git(self.hub.bare(), "rev-list", f"{base}..{branch}"):
            raise _invalid(f"No commits between {base} and {branch}")
        fields = {"source": source, "branch": branch, "base": base, "draft": self.body.get("draft", False)}
        return Answer(
            201, self.json.pull(self.hub.open(self.login, self.body["title"], self.body["body"].strip(), **fields))
        )

    def edit_pull(self, number):
        return Answer(200, self.json.pull(self.edit(self.thread(number), "pull-requests")))

    def list_files(self, number):
        return self.paged(self.hub.changed_files(self.thread(number)), self.json.changed_file)

    def list_reviews(self, number):
        pull = self.thread(number)
        return self.paged(pull.reviews, lambda review: self.json.review(pull, *review))
