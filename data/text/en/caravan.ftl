# Interface text. Messages are Markdown, and the values put into them are escaped.

## Help

about-oasis = Put a question to a panel of experts
about-team = Hand a goal to a team
about-rule = Add a lasting rule, or list the rules
about-remind = Set a reminder, or schedule work
about-jobs = List and remove what is scheduled
about-memory = See, search and forget what I remember
about-sessions = Go back to an earlier conversation
about-new = Start a fresh conversation
about-stop = Stop what is running here
about-retry = Do the last thing again
about-steer = Add a word to the running panel or team
about-status = See what is running, and today's use
about-model = See which model answers and why, or pin one
about-cost = See what has been used, and its cost
about-settings = Choose the language and your time zone
about-link = Join your accounts on other chats
about-invite = Let a person or a group in
about-people = List and remove people and groups
about-help = See the commands
help-private = I am Caravan. Write to me to chat, or use a command.
help-group = I am Caravan. Mention me or reply to me to chat. /help has the commands.
welcome-operator = You are this Caravan's operator. Write to me to chat, or use a command.
privacy-mode = Telegram's privacy mode hides most of this group's messages from me, mentions included. To change that, make me an admin.
terminal-ready = Caravan is ready. Type to chat, /help for the commands, Ctrl-D to quit.

## Buttons

button-ask = ✍️ Ask a question
button-always = Always
button-deny = Deny
button-forget = Forget them
button-once = Once
button-remind = ⏰ Add one
button-revoke = Take back standing approvals ({ $count })
button-search = 🔍 Search
button-cancel = Cancel
button-goal = ✍️ Give a goal
button-go-on = Raise it, and go on
button-pin = 📌 { $model }
button-join = Yes, that is me
button-more = More
button-new = Start afresh
button-panel = 🏝 Panel
button-posts = Posts
button-remove = Remove { $name }
button-resume = Continue
button-retry = Retry
button-rules = Rules
button-status = Status
button-stop = Stop
button-team = 🐪 Team
choose-by-number = Reply with a number:
choose-in-group = Mention me with a number:

## Conversation

new-session = This is a fresh conversation. The rules still hold.
cut-off = ✂️ The model reached its length limit here.
stopped = ⏹ Stopped.
parked = ⚠️ Caravan crashed three times in a row while working on this, or was restored from a backup, so it is set aside. /retry takes it up again.
retry-hint = Nothing is lost: /retry tries again.
nothing-to-stop = Nothing is running here.
nothing-to-retry = There is nothing to retry: it has finished, is running, or is too far back.
nothing-to-steer = No panel or team is running here, so there is nothing to steer.
nothing-to-cancel = I was not waiting for anything from you.
cancelled = Cancelled.
steer-how = Write what the run should take into account, as in: /steer keep it under $500
steered = Noted. The next steps will take it into account.
too-many-steers = A run can be steered { $limit } times, and this one has been. Let it end, or stop it and start another.
too-many-runs = { $limit } runs are going already, which is the limit. Wait for one to end, or /stop them.
queue-full = { $limit } messages are waiting here already, so this one was not taken. Send it again once they are answered.
too-fast = That is more than { $limit } messages a minute, so some were not taken. Wait a minute, then send those again.
possible-repeat = (This may be a repeat.)
more-follows = (There is more. If it does not follow, send me /status.)
links-removed = (This chat refuses links, so I have taken them out.)
link-mark = \[link { $number }\]
window-closing = ⏳ This is taking longer than this chat lets me wait to reply. If the result does not come by itself, send me /status, and it will come first.
window-switch = To get results as soon as they are ready, this group's owner can turn on “{ $switch }” in my settings.
message-refused = ⚠️ The chat service refused a message of mine ({ $why }). /retry asks again.
store-failed = ⚠️ I could not answer that, because of the store: { $cause }.
store-trouble = ⚠️ Caravan cannot store anything: { $cause }. Nothing is lost: messages wait, and work goes on by itself afterwards.

## Models

model-down = The model { $model } at { $host } is down. Check that its server is running and can be reached.
model-silent = The model { $model } at { $host } did not answer in time. If it is only slow, raise { $setting }.
model-overloaded = The model { $model } is overloaded. Give it a minute.
model-throttled = The rate limit of { $model } is reached. Give it a minute.
model-billing = The account for { $model } at { $host } is out of credit. The operator needs to top it up.
model-key = The API key was refused by { $host }. The operator needs to correct { $setting }.
model-unknown = There is no model { $model } at { $host }. The operator needs to check { $name } and { $url }.
model-retired = The model { $model } is retired as of { $date }. Its successor is { $successor }: name that in the settings.
model-region = { $host } does not serve this region. The operator needs another vendor, or { $setting }.
model-too-long = This is more text than { $model } can read at once. Send less.
model-content = The vendor of { $model } refused this content. Try other words.
model-rejected = The model { $model } rejected the request.
model-unable = The model { $model } cannot take some part of this, such as a picture or tools. The operator can add one that does.
model-empty = The model { $model } gave an empty answer.
model-detail = ({ $detail })
model-automatic = **Model:** chosen for each message.
model-pinned = **Model:** pinned to { $model }.
model-last = The last answer came from { $model }.
model-why-signs = The message read as { $class }, by: { $signs }.
model-why-follow-up = The message followed up on { $class }.
model-why-unsure = Nothing in the message called for more than chat.
model-chain = { $class }: { $models }
model-not-here = There is no { $name } here. There are: { $known }.
class-chat = chat
class-writing = writing
class-reasoning = reasoning
class-coding = coding

## Rules

rule-added =
    { $count ->
        [one] Rule added
       *[other] { $count } rules added
    }: { $rules }
rule-known = That is already a rule.
rule-no-room = Not added: a chat can have { $rules } rules, of { $characters } characters in all. Send /rule to remove some.
rules-heading = **Rules**
rules-none = There are no rules yet. Add one, as in: /rule Answer in two sentences

## Runs

card-done = done
card-failed = failed
card-paused = paused
card-stopped = stopped
tokens = { $count } tokens
no-posts = Nobody has posted in this run.
steps-failed = ⚠️ Some work by { $names } is missing.
oasis-intro = A panel discusses your question and votes, or does the work that you ask for. Its experts are picked to suit. Write /oasis and then the question, or:
oasis-awaiting = { $name }, reply with the question for the panel.
oasis-round = round { $round } of { $most }
oasis-concluding = writing the verdict
oasis-post = **#{ $id } { $author }** 👍 { $up } 👎 { $down }
oasis-favourite = 🗳 Most backed: post #{ $id } by { $author }, with { $backers }.
oasis-dissent = Dissent: { $names }.
oasis-abstained = Did not back it: { $names }.
oasis-unanimous = No dissent.
oasis-no-favourite = 🗳 No post won a vote, so the panel reached no agreement.
team-intro = A leader splits your goal among a team, and reports. On it: { $names }. Write /team and then the goal, or:
team-awaiting = { $name }, reply with the goal for the team.
team-planning = planning
team-working =
    { $tasks ->
        [one] working on a task
       *[other] working on { $tasks } tasks
    }
team-reviewing = putting it together
team-post = **{ $name }** · { $task }
team-no-report = ⚠️ The leader kept handing out tasks and wrote no report. This is the members' work.

## Status

status-heading = **Caravan { $version }**, up { $hours } h { $minutes } min
status-models = Model: { $models }
status-rules = Rules: { $count }
status-spend = Today (UTC): { $calls ->
        [one] 1 model call
       *[other] { $calls } model calls
    }, { $input } tokens in ({ $cached } cached), { $output } out
status-idle = Nothing is running here.
status-answering = Answering a message, with { $waiting } waiting.
status-run = Running /{ $command } { $title }
status-bot = Bot { $bot }: { $state }. Last received { $received }, last sent { $sent }.
link-up = connected
link-blocked = connected, but it cannot send
link-connecting = connecting
link-stopped = stopped
ago-never = never
ago-seconds = { $count } s ago
ago-minutes = { $count } min ago
ago-hours = { $count } h ago

## Settings

language-name = English
language-automatic = Automatic
settings = **Settings**
    Language: { $language }

## People

stranger = This bot is private. Ask its operator for an invitation. Your id is { $id }.
stranger-group = This group's id is { $id }.
admins-only = { $name }, only this group's admins and the operator may do that.
admin-check-failed = I could not find out whether you are an admin here. Please try again.
operator-only = Only the operator may do that.
private-only = That would show other people's names here. Ask me in a private chat.
group-admitted = Everyone in this group may now talk to me.
invite-heading = This invitation admits one person or one group, within { $hours } hours.
invite-links =
    For a person: { $person }
    For a group: { $group }
invite-code = Have them send this code to the bot { $bot }, in private or in the group: { $code }
invite-no-bot = There is no bot to invite anyone to. Set one up, as docs/settings.md shows.
invite-failed = No code could be made: { $cause }.
people-heading = **People and groups** ({ $count }). /invite admits more.
people-operator = { $name } ({ $id }): operator
people-listed = { $name } ({ $id }): in the allow list; remove them there
people-invited = { $name } ({ $id }): invited
pair-by-link = Open this link to become the bot's operator. It works once: { $link }
pair-by-code = Send this code to the bot { $bot }, in private, to become its operator. It works once: { $code }

## Linking

link-code = Within { $minutes } minutes, send this to me from your other account, or in a QQ group where I should know you. Give it to nobody else: they would share your rules and runs.

    /link { $code }
link-how = /link gives a code that joins another account to this one.
link-accounts = Linked: { $accounts }
link-in-private = Anyone here could take the code. Send me /link in a private chat.
link-unknown = That code is unknown, used or too old. Send /link from your other account for a new one.
link-same-account = That code was made for this account. Send it from your other one.
link-confirm = Is { $name }, on the bot { $bot }, you? If you say yes, both accounts share their rules, runs and rights. If someone else gave you this code, do nothing.
link-done = Your accounts are linked.
link-told = The account { $id }, on the bot { $bot }, is now linked to you. /link can remove it.

## First run

setup-welcome = Welcome to Caravan. It needs a model, and can take a bot.
setup-which-source = Where is the model?
setup-local = { $name }, running at { $host }
setup-found-key = { $name } at { $host }, with the key in { $variable }
setup-other-server = Another OpenAI-compatible server
setup-choose = Choose 1 to { $count } (Enter for 1):
setup-key = Your { $name } API key:
setup-address = Its base URL, such as http://127.0.0.1:8000/v1:
setup-optional-key = Its API key (Enter for none):
setup-which-model = Which model?
setup-model-name = The model's name:
setup-checking = Asking { $model } for one word…
setup-model-works = ✓ { $model } answers.
setup-token = A Telegram bot token from @BotFather, or qq for a QQ bot (Enter to skip):
setup-proxy = A proxy for Telegram, such as socks5h://127.0.0.1:1080 (Enter for none):
setup-bot-works = ✓ The bot is @{ $name }.
setup-qq-how = How shall the QQ bot be set up?
setup-qq-scan = Scan a QR code with QQ
setup-qq-paste = Paste the AppID and AppSecret from q.qq.com
setup-qq-app-id = Its AppID:
setup-qq-secret = Its AppSecret:
setup-qq-waiting = Scan this with QQ on your phone, or open { $link }
setup-qq-expired = The QR code has expired. Type qq for a new one.
setup-qq-failed = Signing up by QR code failed ({ $cause }). Type qq, and paste the credentials instead.
setup-qq-works = ✓ QQ accepts the bot.
setup-no-bot = That is not a whole bot. Give each thing that is asked for.
setup-no-model = That is not a whole model. Give each thing that is asked for.
setup-saved = Saved in { $path }.
setup-no-answer = Set-up got no answer. Run `caravan` in a terminal, or set LLM\_BASE\_URL, LLM\_API\_KEY and LLM\_MODEL.

## Bots

bot-named = Bot { $bot }:
bot-retrying = Caravan keeps trying.
bot-recovered = The bot { $bot } works again.
bot-telegram-token = Telegram refused the bot token. Copy it again from @BotFather into { $setting }.
bot-qq-secret = QQ refused the bot's credentials. Copy them again from q.qq.com into { $id } and { $secret }.
bot-onebot-token = The bridge refused the token. Give { $setting } the token that the bridge has.
bot-unreachable = { $platform } cannot be reached ({ $cause }). Check the network, or { $setting }.
bot-no-bridge = The bridge cannot be reached ({ $cause }). Check that it is running, and { $setting }.
bot-stalled = The connection went silent, so it is being opened again.
bot-rival = Another program is receiving this bot's messages. Stop it, or give Caravan a bot of its own.
bot-has-webhook = This bot has a webhook, so its messages go elsewhere. Remove it with the Bot API's deleteWebhook.
bot-address = QQ does not allow calls from this machine's address. Add it to the bot's IP allow list at q.qq.com. If calls go through a proxy, set { $setting } to none.
bot-rights = QQ has not given this bot a right that it needs ({ $cause }). Check its permissions at q.qq.com.
bot-delisted = QQ says that this bot is delisted or may use only the sandbox. Publish it, or set { $setting } to the sandbox's address.
bot-banned = QQ has banned this bot. Appeal at q.qq.com.
bot-protocol = QQ closed the connection with the code { $code }, which points to a fault in Caravan. Please report it.
bot-awaiting-bridge = No bridge is connected. Point its reverse WebSocket at { $path } on Caravan's port.
bot-signed-out = The bridge is connected, but its QQ account is signed out. Sign in again there.
bot-no-listener = Caravan cannot listen ({ $cause }). Stop what has that port, or change PORT\_AGENT or CARAVAN\_BIND.

## Starting

cli-about = A team of AI agents in your chat. Alone, it asks for what is missing, then serves the bots with a chat in the terminal.
cli-serve = Serve the bots in the foreground, and never ask anything
serve-no-model = No model is set. Run `caravan` once, or set LLM\_BASE\_URL and LLM\_MODEL in the environment or in { $path }.
serve-no-key = { $name } needs an API key. Set { $setting }.
home-none = This account has no data folder. Set CARAVAN\_HOME to a folder for Caravan's state.
home-unusable = { $path } cannot be Caravan's home. Set CARAVAN\_HOME to a writable folder
home-taken = Another Caravan is already running on { $path }. Stop it first, or give this one its own CARAVAN\_HOME.
home-unwritable = { $path } cannot be written

## The store

store-unopened = The store { $path } cannot be opened: { $cause }.
store-unwritable = Caravan cannot write to { $path }: { $cause }. Nothing is lost: messages wait, and work goes on by itself afterwards.
store-writable = The store can be written again.
store-full = the disk is full. Free some space
store-foreign = it is not a Caravan store. Put a backup in its place with caravan restore FILE, or move it away to start afresh
store-io = { $cause }. Check the disk and the file's permissions
store-damaged = it is damaged ({ $why }). Put a backup in its place with caravan restore FILE, or move it away to start afresh
store-newer = it has format { $found }, and this Caravan reads only up to { $known }. Upgrade Caravan

## Faults in the settings

config-in-file = { $path }, line { $line }: { $problem }.
config-in-environment = { $name } in the environment: { $cure }.
config-unreadable = { $path } must be a readable file saved as UTF-8
config-yaml = { $cause }. Write key: value, and indent with spaces
config-assignment = write NAME=value, or start the line with # to skip it
config-quotes = put one pair of quotes around the whole value, or none
config-twice = this is set twice; keep one
config-website = that is the vendor's website; write { $url }
config-variable-unset = the variable { $name } is not set; set it in .env or in the environment
config-name-misspelt = there is no { $name }; write { $meant }
config-name-unknown = there is no { $name }; write one of { $known }, or provider/model for a provider that is set up
config-keys-unused = none of this agent's models is from that provider; list one under its models
config-name = use up to 32 ASCII letters, digits, - or \_ for a name, and not terminal, api, model or fallback
config-only-in-environment = this has no effect in a file; set it in the environment instead. A file can give each bot and model a proxy, as in TELEGRAM\_PROXY
config-misspelt = there is no such setting; write { $meant }
config-unknown = there is no such setting; those here are { $known }
config-wants-value = this takes a value, not more keys
config-wants-keys = this takes indented key: value lines below it, not a value
config-one-of = write one of: { $choices }
config-provider = write one of { $choices }, or leave it out and give the base URL
config-url = write a whole address that starts with one of: { $schemes }
config-number = write a number from { $least } to { $most }
config-proxy = write an address such as http://127.0.0.1:7890 or socks5h://127.0.0.1:1080, or none
config-address = write an IP address, such as 127.0.0.1, or 0.0.0.0 for all of this machine's
config-secret = it holds a space or a character outside ASCII; paste it again, alone
config-telegram-token = paste the whole token from @BotFather, which looks like 123456:ABC-DEF
config-app-id = write the bot's AppID from q.qq.com, which is a number
config-bad-id = { $id } is not an id; the bot tells anyone who writes to it their id
config-no-kind = this bot needs a line that says kind: telegram, kind: qq or kind: onebot
config-agent-or-team = a bot has an agent or a team; keep one
config-bot-lacks = The bot { $bot } cannot start without { $setting }. Set it.
config-twins = The bots { $one } and { $other } are the same account, and would take each other's messages. Keep one.
config-no-address = The model has no address. Set { $url } or { $provider }.
config-no-name = The model has no name. Set { $setting }.

## Failover

failover-switched = 🔀 Switched from { $from } to { $to }.
failover-returned = ✅ { $model } answers again, and is back in use.
failover-exhausted = 🚨 No model of the chain answers.
failover-forced = { $to } comes first in every chain, until: caravan failover restore
failover-restored = The chains are restored, and every fault is forgotten.
failover-active = Chat goes to { $name }.
failover-no-log = No model has failed over.

## Spending

cap-run = Going on could pass the cap of { $limit } for one run.
cap-day = Going on could pass the cap of { $limit } for one day (UTC).
cap-asked = It is paused, and the operator has been asked whether it may go on.
cap-of = Work for { $name } is paused.
cap-raised = The cap is raised by as much again, and paused work goes on.
cap-raised-already = That cap has been raised already, or nothing waits for it.
cost-today = **Today (UTC):** { $cost } of { $cap }. Model calls: { $calls }.
cost-unpriced = With no known price: { $count } of { $cap } tokens.
cost-and-tokens = { $cost } and { $count } unpriced tokens
cost-line = { $name }: { $cost } · { $input } in ({ $cached } cached), { $output } out
cost-by-agent = **By agent**
cost-by-model = **By model**
cost-runs = **Latest runs**
cost-calls = **Latest calls**
cost-days = **By day**
cost-everyone = **Everyone, today:**

## The API

api-no-route = There is no such route. The base URL for OpenAI clients ends in /v1.
api-no-method = This route takes another HTTP method.
api-too-large = The body is larger than { $limit } MB. Send less, or smaller pictures.
api-bad-request = The JSON body cannot be used: { $problem }
api-no-question = messages must end in a message of the user, or in results of tools
api-session-id = session\_id must have 1 to { $limit } bytes
api-no-key = No API key was given. Send the header Authorization: Bearer, then a key, or name:password.
api-wrong-key = The API key or password is wrong, or has been revoked. The operator can make another with caravan key new, or caravan add-user.
api-too-many-guesses = Too many wrong passwords were tried for this user. Wait a minute.
api-internal-token = This route needs INTERNAL\_TOKEN in the header X-Internal-Token.
api-operator-key = This route needs CARAVAN\_API\_KEY as its bearer.
api-cap-day = The operator can raise it, in chat or with caravan cost --raise.
api-cap-run = Send less, or have the operator raise it under caps in caravan.yaml.
api-triggered = It is stored, and will be answered in that session.

## The command line

cli-json = Print JSON
cli-route = Show the class of a message, and the models that it would try
cli-failover = See and steer the models' health
cli-failover-status = Show the health of each agent and model
cli-failover-once = Ask each model for one word, then show their health
cli-failover-to = Put an agent or a model first in every chain
cli-failover-restore = Undo that, and forget every fault and cooldown
cli-failover-log = List switches, returns and exhausted chains
cli-cost = Show tokens and cost, by person, day, agent, model, run and call
cli-person = A name, a platform id, or: operator
cli-days = How many days to go back
cli-raise = Add another day's cap to their day, and go on with what it paused
cli-add-user = Add a user of the API, or give one a new password
cli-password = Asked for if it is left out
cli-key = Make, list and revoke API keys
cli-key-new = Print a new key for a person. It is shown only once
cli-key-list = List the keys, with their ids
cli-key-revoke = Revoke the key with this id
cli-connect = Print the settings that a client needs
cli-connect-openclaw = Print a provider block for OpenClaw, with a new key of its own
connect-openclaw = Paste this into openclaw.json as models.providers.caravan, and set agents.defaults.model.primary to caravan/auto.
control-unopened = Other caravan commands will not reach this gateway: { $cause }.
person-unknown = Nobody is called { $name }. Give a user name, or an id from /people.
person-ambiguous = Several are called { $name }. Give one of their ids: { $ids }.
person-not-served = { $name } is not a person who is served. Use /invite or caravan add-user first.
user-name = A user name has 1 to 64 characters, with no space or colon.
user-password = A password cannot be empty, or start or end with a space.
user-password-ask = The password:
user-added = { $name } is added. Their bearer is the name, a colon and the password.
user-reset = { $name } has a new password.
keys-none = There are no keys. Make one with: caravan key new
keys-too-many = A person can have { $limit } keys. Revoke some first.
key-unknown = No key has that id. See: caravan key list
key-revoked = The key { $id } is revoked.

## Tools

tools-looped = ⚠️ The model kept calling tools and gave no answer, so I stopped it. Try a smaller task, or another model.
subagent-ended = 🧵 **From the background task:**
sent-for = From { $name }:
approval-command = 🔐 Work for { $name } wants to run this command **outside any sandbox**, with your rights on this machine. It starts in their workspace, whose files it may obey:
approval-python = 🔐 Work for { $name } wants to run this Python code **outside any sandbox**, with your rights on this machine:
approval-skill = 🔐 Work for { $name } wants to follow the skill { $skill }, which is in their workspace and which you have not installed:
approval-waiting = 🔐 This needs the operator's yes, and I have asked. /stop gives up.
approval-once = Allowed, this once.
approval-always = Allowed, whenever they want exactly this. /settings takes it back.
approval-denied = Denied.
approval-closed = That question is no longer open.
approvals-revoked = All standing approvals are taken back.
config-command-or-url = give either command or url
config-search-lacks = The chosen search service needs { $setting }.

## Media

media-failed = ⚠️ I could not take in { $name }: { $cause }
media-too-many = That is more than { $limit } files in one message. Send fewer at a time.
media-too-large = it has more than { $limit } KB, which is more than models take. Send a smaller one.
media-no-sight = none of the models here takes pictures. The operator can add one that does.
media-no-scans = its pages are pictures, and none of the models here takes a PDF. Send them as photos.
media-no-hearing = none of the models here takes sound. Send it as text, or the operator can set STT\_MODEL.
speech-failed = ⚠️ I could not say that aloud: { $cause }

## Memory

memory-heading = **Memory**
memory-none = Nothing is noted yet.
memory-how = /memory and some words searches the notes and all past conversations. /memory save and /memory forget add and remove. /memory export sends you all that is kept.
memory-awaiting = { $name }, reply with the words to search for.
memory-saved = Noted.
memory-not-found = Nothing here has those words.
memory-forget = Lines of notes with those words: { $lines }. Exchanges: { $exchanges }. Forgetting removes them whole, and cannot be undone.
memory-forgotten = Forgotten.
memory-failed = ⚠️ The memory could not be used: { $cause }
sessions-heading = **Conversations**
sessions-none = Nothing has been said here yet.
session-line = { $date } { $opening }
session-resumed = Back in the conversation that began: { $opening }
session-gone = That conversation is no longer here.

## Schedules

remind-how = Write when, and then what: “/remind in 20 min tea”, “/remind tomorrow 9am call the bank”, “/remind every monday 8:30 /ask what is in the news?”. Five cron fields work too.
remind-awaiting = { $name }, reply with when and what, as in: tomorrow 9am call the bank
remind-set = ⏰ It is set.
remind-ambiguous-date = That date could be read two ways. Write it as “March 4” or “2027-03-04”.
remind-ambiguous-hour = That number could be the hour or part of the text. Write the time in full, as in “tomorrow 7am gym” or “tomorrow 9am 3 eggs”.
remind-past = That time has passed. Name a later one.
remind-never = That time never comes. Check the date.
remind-too-often = A job can repeat at most once a minute.
remind-no-text = Add what it is for, after the time.
remind-too-long = A job's text may have { $limit } characters. Shorten it.
remind-too-many = There are { $limit } jobs here already, which is the limit. /jobs removes some.
remind-no-chat = Such a job ends in a chat, and this user has none. Only a turn can be scheduled for them.
zone-ask = Which time zone are you in? Choose one, or reply with a name such as Asia/Tokyo. I ask only once.
zone-unknown = I know no time zone { $name }. Write it as in Europe/Paris or UTC+8.
settings-zone = Time zone: { $zone }. To change it, write as in: /settings timezone Europe/Paris
jobs-heading = **Scheduled**
jobs-none = Nothing is scheduled.
job-once = **{ $time }** · { $text }
job-repeating = **{ $time }**, and on ({ $phrase }) · { $text }
job-late = (This job is late: it was due at { $time }, when Caravan was not running.)
api-cron = cron must be five fields, as in “0 9 \* \* 1-5”, or words, as in “in 20 min”
api-no-task = This user has no such task. GET /tasks lists theirs.
button-approve = ✅ Approve
button-decline = Decline
button-skip = Skip
button-follow-up = 💬 Ask more
button-rerun = Redo a step
button-discuss = Debate it instead
button-execute = Do it instead
button-file = 📄 As a file
button-workflows = Workflows
button-experts = Experts
button-runs = Runs
button-run = ▶️ Run
button-save = Save
button-delete = Delete
button-make = ✨ Make one
button-add-expert = ⭐ Add one

## Panels and workflows

card-waiting = waiting for approval
awaits-approval = ✋ It goes on once the step is approved.
nothing-to-approve = No step is waiting for that answer.
nothing-to-skip = No step has failed, so there is nothing to skip.
starter-only = This run's agents act with the rights of whoever started it, so only that person can give it words.
step-failed = The step by { $names } failed.
model-late = It did not answer within { $seconds } seconds. A larger bot\_timeout gives it more.
oasis-verdict = Verdict
oasis-note = Note
oasis-approval = Approval
oasis-step = step { $step } of { $most }
oasis-following-up = on the follow-up
oasis-followed-up = 🗳 Each expert has answered the follow-up once, with no vote on it.
oasis-work = **#{ $id } { $author }**
oasis-unreadable = This run's log does not fit its plan, so it cannot go on. Start it again.
oasis-overrun = The workflow's loops ran more than { $limit } steps, or posted too much, without ending. Give each loop a condition that can come true.
oasis-nothing-left = Every step failed or was skipped, so there is no result.
oasis-loop-left = ⚠️ A loop was left after { $limit } steps in a row, before its condition came true.
oasis-stranded = ⚠️ These steps never ran, since each has an edge from a branch that was not taken: { $names }.
oasis-estimate = Estimate: { $calls } model calls, about { $cost }.
oasis-estimate-open = Estimate: { $calls } model calls, about { $cost }. Tools add to that, and a loop can go on for 200 steps.
oasis-large = 🏝 **{ $title }** is a large run.
oasis-offer-gone = That has been answered already, or is too old. Ask for it again.
oasis-going-again = That is being done again already.
oasis-pick-step = Which step? It is done again, with all that follows from it. The rest is kept, and costs nothing.
oasis-awaiting-run = { $name }, reply with the question for { $workflow }.
oasis-awaiting-description = { $name }, reply with what the workflow should do.
oasis-awaiting-expert = { $name }, reply with the expert's name, a colon, and how they think.
oasis-awaiting-follow-up = { $name }, reply with your further question.
topics-none = No panel or workflow has run here yet.
topics-heading = Panels and workflows that have run here:
topics-erased = Topics erased: { $count }.
topic-started = Topic { $id } has started.
topic-goes-on = It goes on.
topic-not-yet = It is still going. Ask again later.
topic-unknown = There is no topic { $id }. The list of topics has their ids.
topic-gone = That run is not here, or has been erased.
topic-not-yours = That topic is another user's.
topic-question = The text must have 1 to { $limit } characters.
topic-too-long = Its rounds come to too much: a run may have { $limit } steps and { $size } MB of manual posts, and a very wide plan cannot repeat. Ask for fewer rounds.
topic-of-expert = { $name } cannot be asked.
topic-unreachable = { $cause }.
topic-no-step = This topic has no step { $name }. Give a step's id, or its number from 1 to { $count }.
topic-still-going = It is still going. Let it end, or stop it, first.
topic-not-concluded = Only a topic that has concluded takes a follow-up.
topic-too-many-follow-ups = It has had { $limit } follow-ups, which is the limit. Start a new one.
openclaw-not-granted = OpenClaw is the operator's. They can grant it in OPENCLAW\_ALLOWED\_USERS.
openclaw-not-set = Neither OPENCLAW\_API\_URL nor OPENCLAW\_SESSIONS\_FILE is set.
openclaw-unlisted = OpenClaw did not list its sessions: { $cause }. Check OPENCLAW\_API\_URL and OPENCLAW\_API\_KEY.
remind-no-question = Put a question after the workflow's name.
experts-how = To add or change one: /oasis expert add Name: how they think. A question that names your expert seats them.
expert-kept = ⭐ { $name } is saved. In a workflow, write "{ $tag }#temp#1".
expert-removed = { $name } is removed.
expert-gone = You have no such expert. /oasis experts lists them.
expert-taken = The tag { $tag } is taken. Choose another.
expert-unknown = You have no expert of your own with the tag { $tag }.
expert-too-many = You have { $limit } experts, which is the limit. Remove one first.
expert-field = { $field } must have 1 to { $limit } characters.
expert-tag = A tag cannot hold # or a line break.
expert-temperature = temperature must be from 0 to 2.
workflows-none = No workflow is saved here yet.
workflows-heading = Saved workflows:
workflows-how = Send a YAML file to save it, or write /oasis make and what it should do. /oasis run, a name and a question runs one.
workflow-saved = Saved **{ $name }**.
workflow-replaced = Saved **{ $name }**, in place of the one before.
workflow-not-saved = ⚠️ { $name } was not saved.
workflow-not-drafted = The model wrote no draft that can be used. Try other words, or another model.
workflow-deleted = Deleted { $name }.
workflow-gone = That workflow is no longer here. /oasis list shows those that are.
workflow-name = A workflow goes by a name of 1 to { $limit } characters, and not by a path.
workflow-unknown = You have no saved workflow { $name }. Save it first.
workflow-misspelt = You have no saved workflow { $name }. Did you mean { $meant }?
workflow-too-many = You have { $limit } workflows, which is the limit. Delete one first.
workflow-unreadable = { $path } cannot be read
workflow-valid = It is valid. Steps: { $steps }. Experts: { $experts }.

## Faults in a workflow

workflow-line = Line { $line }:
workflow-step = step { $name }:
workflow-too-large = a workflow may have { $limit } MB, and its aliases may not repeat many times that. Split it.
workflow-too-deep = too many brackets are open here. Close them.
workflow-yaml = { $cause }. Write key: value, indent with spaces, and put text with # or : in quotes.
workflow-no-plan = the key "plan" is missing. It lists the steps.
workflow-empty = "plan" has no steps. Add one.
workflow-wants-list = "{ $key }" must be a list, with a dash before each item.
workflow-wants-text = "{ $key }" must be text. Put it in quotes.
workflow-wants-switch = "{ $key }" must be true or false.
workflow-wants-number = "{ $key }" must be a whole number from { $least } to { $most }.
workflow-lacks = "{ $parent }" lacks the key "{ $key }". Add it.
workflow-misspelt-key = "{ $key }" is unknown. Did you mean "{ $meant }"?
workflow-key-twice = "{ $key }" is given twice. Keep one.
workflow-too-many-steps = a plan may have { $limit } steps, and a step { $group } experts. Split it.
workflow-no-kind = it is of no known kind ({ $found }). Give it one of these keys: { $kinds }.
workflow-empty-parallel = "parallel" is empty. List its experts, each in quotes.
workflow-no-name = the expert has no name. One that starts with # needs quotes.
workflow-no-pool = "all\_experts" calls nobody, since no step names an expert. Name some in an "expert" or "parallel" step.
workflow-stranger = "{ $name }" is none of this plan's experts. Write a whole name, such as "{ $name }#temp#1".
workflow-long-name = an expert's session needs a name of 1 to { $limit } bytes.
workflow-url = "api\_url" must be an address that starts with http or https.
workflow-no-url = the expert "{ $name }" lacks the key "api\_url", and no provider is called "{ $tag }". Add one of the two.
workflow-no-openclaw = the expert "{ $name }" lacks the key "api\_url", and OPENCLAW\_API\_URL is not set. Add one of the two.
workflow-header = "headers" must map up to 50 plain names, other than Host and the body's length, to values of one line, as "api\_key" is.
workflow-no-id = step { $number } has no "id". Where one step has an id or an edge, each needs its own.
workflow-id-twice = the id "{ $id }" is a duplicate of step { $first }'s. Give each step its own.
workflow-cycle = these steps wait for each other in a cycle: { $names }. Remove a dependency, or make one a conditional edge.
workflow-no-start = the step "{ $id }" can never start, since only a loop leads to it. Add an edge to it from a step outside that loop.
workflow-meant = Did you mean "{ $meant }"?
workflow-unknown-dependency = step "{ $step }" has the unknown dependency "{ $id }". Name a step's id.
workflow-unknown-source = the edge source "{ $id }" is unknown. Name a step's id.
workflow-unknown-target = the edge target "{ $id }" is unknown. Name a step's id, or \_\_end\_\_.
workflow-edge = an edge is \[from, to\], or has "source" and "target".
workflow-selector = "{ $id }" must be an "expert" step, and "choices" must map numbers to ids.
workflow-count = the condition "{ $condition }" needs a whole number after its colon.

## Workflows in the API and the command line

api-other-user = user\_id names another user. Only CARAVAN\_API\_KEY and INTERNAL\_TOKEN may.
api-seconds = { $key } must be a number of seconds, above 0.
api-no-workflow = Give schedule\_yaml, or a saved workflow's name as schedule\_file.
api-callback-url = callback\_url must be an address that starts with http or https.
api-has-gate = this workflow has an approve step, which a completion cannot wait for; start it with POST /topics
cli-oasis = Check and run workflows, and manage their topics
cli-oasis-check = Check a workflow file, and show its steps and likely cost
cli-oasis-run = Run a workflow file, or a saved one, on a question, and print the conclusion
cli-oasis-rounds = How often a plan with repeat runs
cli-oasis-early = End a discussion once its experts agree
cli-oasis-list = List the operator's topics
cli-oasis-show = Show a topic's steps, posts and conclusion
cli-oasis-cancel = Stop a topic
cli-oasis-approve = Approve the step that a topic waits on
cli-oasis-retry = Go on from where a topic broke off
cli-oasis-skip = Go on without a topic's failed steps
cli-oasis-rerun = Do a step again, with all that follows from it
cli-oasis-followup = Put a further question to a concluded topic
cli-oasis-mend = To go on: caravan oasis retry { $id }. To do without a failed step: caravan oasis skip { $id }.
cli-oasis-decide = It waits for an answer: caravan oasis approve { $id }, or caravan oasis cancel { $id }.
oasis-unheard = ⚠️ Your last word came too late for any step to read it. Redo a step, and it will.
workflow-two-sessions = "{ $name }" already has another OpenClaw session. Give this one a name of its own.
gateway-lost = The gateway went away. What it was doing goes on when it is started again, or with caravan oasis retry.

# Teams

approval-permission = 🔐 { $agent }, in a team of { $name }, asks to do this:
button-templates = Templates
button-teams = My teams
button-board = Board
button-refresh = Refresh
button-deploy = Deploy
button-draft = ✍️ Describe one
button-use = Use here
button-bind = Let it take all messages
button-archive = Archive
button-unarchive = Bring back
button-delete-all = Delete with its agents
button-keep-agents = Delete, and keep its agents
team-awaiting-description = { $name }, reply with what the team should do.
team-list = Teams here: { $count }.
team-used = /team and then a goal now goes to { $name }, and @ and a name to that member.
team-bound = Every message here now goes to { $name }. /team unbind ends that.
team-unbound = This chat has no team of its own now.
team-archived = { $name } is archived. /team list brings it back.
team-ask-delete = Delete { $name }, with its board, rules and brief? Unmerged branches are kept.
team-deleted = { $name } is deleted.
team-changed = Changed.
team-rule-added = Rule added for { $name }: { $rules }
team-set-how = /team takes a goal, or: new, templates, list, show, board, use, bind, unbind, hire, fire, archive, delete, set. Write /team set key: value, where the keys are: { $team }. For a member, put @ and its name before one of: { $member }.
team-budget = Spent: USD { $spent } of { $budget }.
team-repo = Repository: { $path }, on { $branch }.
team-amount = An amount must be a number, 0 or more.
team-field = { $field } must have { $least } to { $most } characters.
team-one-of = "{ $name }" is none of: { $known }.
team-name-taken = The name "{ $name }" is taken. Choose another.
team-too-many = There can be at most { $limit } teams. Delete one first.
team-too-many-agents = A team has at most { $limit } members, and all teams { $all }. Remove some first.
team-no-member = { $team } has no member "{ $name }". It has: { $known }.
team-no-agent = There is no agent { $id }. GET /api/agents lists them.
team-unknown = There is no team "{ $name }". /team list or caravan team discover lists them.
team-gone = That team has been deleted.
team-at-work = { $name } is at work on a goal. Let it end, or stop it first.
team-cannot-work = { $name } is archived or has no members. Bring it back, or add one with /team hire.
team-budget-spent = { $name } has spent its budget. Raise it with /team set budget or caravan cost budget, and then retry.
team-native-instead = Caravan's own agents stand in.
team-handover = Hand-over
team-own-part = Do your part, as your instructions say
team-resolve = Resolve the merge conflicts
team-ask-plan = { $name } has a plan. May it go ahead?
team-ask-risk = This task for { $name } may be hard to undo. May it go ahead?
team-ask-merge = Merge this work?
team-merged = Merged into { $branch }.
team-merged-aside = Merged into { $branch }, since { $base } is checked out and stays as you left it. To take it: git merge { $branch }
team-unmerged = Unmerged work is kept on: { $branches }.
team-git-trouble = ⚠️ { $branch } is left as it is: { $cause }
team-files-left = These files are in { $path }: { $names }
task-unknown = { $team } has no task { $id }. caravan task list shows its ids.
task-too-many = A board holds at most { $limit } tasks. Start another team.
task-cycle = { $id } and { $other } would wait for each other. Leave that link out.
task-locked = { $name } has task { $id }. The operator or the leader can take it with --force.
task-blocked = Task { $id } waits for { $others }. Complete those first.
task-completed = Task { $id } is completed. Set it to pending to do it again.
task-plan-first = { $name } may not work until a plan of its own is approved. The latest is { $plan }.
task-declined = It was declined or cancelled.
task-given-back = { $name } has stopped, and given back: { $id }.
task-endless = It kept handing out work, and gave no answer.
task-plan-rejected = Its plan was rejected.
task-by-hand = { $name } has marked it as completed on the board.
task-needs-failed = A task that it needs has failed.
task-owner-gone = Its member has left the team.
inbox-full = The inbox of { $name } holds { $limit } unread messages. It must receive some first.
inbox-no-request = No request { $id } is open. caravan inbox log shows the ids.
snapshot-unknown = There is no snapshot { $id }. caravan team snapshots lists them.
snapshot-too-many = A team keeps at most { $limit } snapshots. Remove one with caravan team snapshot-delete.
template-categories = Engineering, Research, Business, Marketing, Writing, Learning, Finance, Life
template-intro = Pick a kind of team, search with /team templates and some words, or write /team new and what it should do.
template-deliverable = It delivers: { $text }
template-none = No template fits "{ $query }". Write /team new and what the team should do, and one is drafted.
template-more = And { $count } more. Add a word to narrow them down.
template-unknown = There is no template "{ $name }". /team templates or caravan template list shows them.
template-no-agent = No template has an agent "{ $name }". /team templates shows who there is.
template-faulty = The template { $name } cannot be used.
template-too-large = A template can have at most { $limit } MB.
template-toml = This is no TOML template: { $cause }.
template-no-leader = A template needs a template.leader table, with a name.
template-too-many = A template can have at most { $agents } agents and { $tasks } tasks.
template-name = "{ $name }" is no name. Use 1 to { $limit } letters, digits, spaces, dots and dashes.
template-command = The command for "{ $name }" is empty, or has a quote that is not closed.
template-owner = The task "{ $subject }" names "{ $name }", who is no agent here or has no earlier task.
template-no-personas = { $path } holds no template and no Markdown persona.
program-missing = The program { $name } was not found. Install it, or give its whole path.
runtime-not-granted = Programs and repositories are the operator's, who can grant them with CARAVAN_RUNTIME_USERS.
runtime-no-openclaw = OpenClaw is not set up. Set OPENCLAW_API_URL and OPENCLAW_API_KEY.
runtime-openclaw-offline = OpenClaw does not answer at { $place }. Start it, or choose another runtime.
runtime-own-team = A member's program may only use its own team's board, inbox and plans, under its own name, while it runs.
runtime-failed = Its program failed: { $cause }
runtime-silent = It gave no sign of life for { $seconds } seconds.
runtime-exit = It ended with code { $code }.
runtime-died = It was killed.
runtime-stopped = It stopped early: { $reason }.
runtime-no-acp = It ended without an answer in the Agent Client Protocol.
runtime-cut-off = A restart cut it off, and it may have had effects, so it is not run again unasked.
runtime-said-nothing = It has finished, and said nothing.
git-no-repo = { $path } is not the whole path of a git repository that is on a branch with a commit. Switch to a branch, or do without worktrees.
git-other-repo = { $name } works in { $path }. Run this there, or name another team.
git-no-branch = There is no branch { $branch }.
git-no-worktree = { $name } has no worktree. caravan workspace list shows who has.
git-off-branch = { $path } is no longer on { $branch }. Switch it back first.
git-unresolved = { $file } still has conflict marks.
git-checked-out = { $branch } is checked out, and so is not moved. Switch to another branch first.
git-conflict = { $branch } has conflicts in { $files }, so nothing was merged. Give its agent the task of resolving them.
cli-launch = Deploy a team from a template, and give it a goal
cli-spawn = Add a program to a team, and give it a task
cli-team = Make, run, show, snapshot and remove teams
cli-task = Work with a team's tasks
cli-inbox = Send and read a team's messages
cli-board = Show, follow or serve a team's board
cli-workspace = List, checkpoint, merge and clean up git worktrees
cli-plan = Submit, approve and reject plans
cli-lifecycle = Tell of a member's shutdown, idleness or exit
cli-template = List, show and import team templates
cli-template-import = Import ClawTeam TOML, or a folder of Markdown personas
cli-config = Show and set the defaults of launch and spawn
cli-team-run = Give a team a goal, and wait for its result
cli-team-answer = Answer the question that a goal waits on
cli-skip-permissions = Let programs act without asking
cli-wait = Wait for the result, as it does with no gateway
cli-team-works = { $name } is at work.
cli-team-decide = Answer with: caravan team answer { $name } yes, or no
cli-team-mend = To go on from here: caravan team resume { $name }
cli-needs-force = This deletes { $name }, with its agents and its board. Add --force to do so.
cli-wait-unfinished = Some tasks are not completed.
cli-exec-failed = The command failed, or took more than { $seconds } seconds.
cli-no-windows = { $name } has no member at work in tmux, or this is no terminal.
cli-board-served = The board is at { $url }, with CARAVAN_API_KEY as the bearer.
cli-no-goal = No goal was given, so nothing has started. Give one with: caravan team run { $name } GOAL
git-has-worktree = { $name } has a worktree under that name. Run caravan workspace cleanup first.
cli-team-spawn-team = Make a team, with a leader
cli-team-discover = List the teams
cli-team-status = Show a team's members
cli-team-cleanup = Delete a team and its agents
cli-team-request-join = Ask to join. The answer comes to that name's inbox
cli-team-approve-join = Admit whoever has asked
cli-team-reject-join = Turn a request down
cli-team-snapshot = Save a team as it stands, but for its branches
cli-team-snapshots = List a team's snapshots
cli-team-restore = Go back to a snapshot
cli-team-snapshot-delete = Remove a snapshot
cli-team-stop = Stop a team's goals
cli-team-resume = Go on with the latest goal, from where it broke off
cli-task-create = Add a task
cli-task-get = Show a task and its result
cli-task-update = Change a task. The status in_progress claims it
cli-task-list = List tasks
cli-task-stats = Count tasks by status
cli-task-wait = Wait until all tasks are done
cli-inbox-send = Send one member a message
cli-inbox-broadcast = Send all the others a message
cli-inbox-receive = Take the oldest messages out of an inbox
cli-inbox-peek = Read an inbox, and leave it as it is
cli-inbox-log = Show the team's history
cli-inbox-watch = Take messages as they come, and run a command for each
cli-board-show = Show a team's board
cli-board-overview = List the teams
cli-board-live = Show the board whenever it changes
cli-board-attach = Watch the team's tmux windows side by side
cli-board-serve = Serve the board's routes on a port
cli-workspace-list = List the worktrees
cli-workspace-status = Show what is not merged
cli-workspace-checkpoint = Commit what has changed
cli-workspace-merge = Merge an agent's branch, and clean up
cli-workspace-cleanup = Remove worktrees. Unmerged branches are kept
cli-cost-report = Add to what a team has spent
cli-cost-show = Show what a team has spent
cli-cost-budget = Set a team's budget. 0 is none

## The canvas

about-canvas = Open the canvas: workflows, teams and runs
button-canvas = Canvas
button-open-canvas = Open the canvas
button-qr = QR code
button-devices = Devices
button-sign-out = Sign out { $number }
button-sign-out-all = Sign out everywhere
canvas-link = This link signs you in once, within { $minutes } minutes. Do not pass it on.
canvas-local = It opens only on the computer that runs Caravan, or its own network.
canvas-in-private = A link to the canvas signs its opener in, so I never post one in a group. Send me /canvas in a private chat.
canvas-sent-privately = I have sent you the link in our private chat.
canvas-guest = The canvas is for people whom the operator has let in by name. Ask the operator for an invitation.
canvas-unbuilt = This build of Caravan has no canvas. Install Node.js 26 or later, with npm, leave CARAVAN\_CANVAS unset, and build Caravan again.
canvas-no-index = { $path } has no index.html. Build the canvas there, or unset CARAVAN\_CANVAS\_DIR.
canvas-not-served = The canvas is not being served. Start Caravan, with a port in PORT\_AGENT that is free.
canvas-no-secret = The system gave no random bytes: { $cause }
devices-heading = **Signed in to the canvas**
devices-none = No device is signed in to the canvas.
devices-line = { $device }, since { $day }
device-unknown = An unknown device
sign-in-code = This link has been used, or is more than { $minutes } minutes old. Send /canvas in chat for a new one.
sign-in-app = Telegram's proof of who you are is too old, or is not from this Caravan's bot. Close the app, and open it again from /canvas.
sign-in-password = The name or the password is wrong. Send /canvas in chat for a link, or have the operator reset it with caravan add-user.
sign-in-how = Give code, or init\_data, or name and password.
sign-in-ended = This sign-in has ended. Send /canvas in chat for a new link.
sign-in-unknown = You have no such sign-in. GET /api/sign-ins lists yours.
sign-in-by-key = A personal key or password cannot manage sign-ins. Sign in first, and use that token.
api-host = The canvas does not answer to this host name. Use the address that /canvas gives, or add the name to CARAVAN\_HOSTS.
api-origin = This request came from a page of another site, and has no key.
api-too-many-refusals = Too many wrong keys or passwords came from your address. Wait a minute.
api-public-key = This address takes a key or a session as its bearer, and no password. POST /api/sign-in turns a password into a session.
cli-canvas = Print a link that signs the operator in to the canvas

## The canvas's routes

api-too-many-listeners = { $limit } windows are listening already. Close one.
session-busy = This conversation is being answered. Stop that first.
file-failed = "{ $name }" cannot be used: { $cause }
run-no-step = This run has no step { $id } that can be shown.
run-only-stop = This kind of run can only be stopped.
people-not-invited = { $name } is an operator or in an allow list. Remove them in the settings.
provider-key-unfit = A key has 1 to { $limit } ASCII characters, with no spaces.
graph-too-large = A graph can have { $limit } positions, with ids of up to { $length } bytes.
workflow-key-moved = A masked key is good only as a key, beside the address that it was saved with. Type the key again.
workflow-key-unmaskable = This key is written so that it cannot be masked. Save the workflow with the key on one line, in quotes.

## The tunnel

button-tunnel-start = 🌐 Open a tunnel
button-tunnel-stop = Close the tunnel
tunnel-offer = To use it from anywhere, open a tunnel. That puts the sign-in page on the internet, through Cloudflare, which can read what passes.
tunnel-ask = To use it from anywhere, ask the operator to open a tunnel.
tunnel-off = The tunnel is closed.
tunnel-starting = The tunnel is being opened. That can take a minute.
tunnel-up = The tunnel is open at { $url }
tunnel-failed = The tunnel did not open.
tunnel-retrying = The tunnel is down, and is being opened again.
tunnel-moved = The tunnel had to start again, and has a new address. Earlier links no longer work: send /canvas for a new one.
tunnel-missing = { $program } is not installed. Install it with “brew install cloudflared” or “winget install Cloudflare.cloudflared”, or get it from https://github.com/cloudflare/cloudflared/releases. If it is not on the PATH, name it in CLOUDFLARED.
tunnel-ended = cloudflared has ended.
tunnel-unready = cloudflared cannot reach Cloudflare. It needs a way out on port 7844, by UDP or TCP.
tunnel-said = It said: { $words }
tunnel-no-port = Its port cannot be opened ({ $cause }). Set PORT\_TUNNEL to a free one.
api-tunnel-closed = The operator has closed this address.
bark-missing = PORT\_BARK is set, but bark-server is not on the PATH, so it is not run. Get it from https://github.com/Finb/bark-server/releases, or unset PORT\_BARK.
bark-ended = bark-server has ended, and is being started again. { $words }
config-domain = it must be a host name, such as caravan.example.com, or an https address with no path
config-needs-domain = { $setting } needs a fixed public address. Set PUBLIC\_DOMAIN, or unset it.
cli-canvas-team = The team whose board it leads to
cli-tunnel = Make the canvas reachable from anywhere, through Cloudflare
cli-tunnel-start = Open the tunnel, and print its address
cli-tunnel-stop = Close the tunnel
cli-tunnel-status = Say whether the tunnel is open, and where

## Worlds

about-world = Make, join and meet in worlds
button-accept = ✅ Accept
button-block = Block
button-update-profile = My profile
button-requests = Requests
button-auto-accept = Auto-accept
button-browse = 🔍 Browse
button-my-worlds = My worlds
button-examples = Examples
button-leave = Leave
button-join-world = Join
button-find-people = 🔍 Find people
button-invite = Invite
button-manage = Manage
button-yes = Yes
button-no = No
button-talk = 💬 { $name }
button-key = Key for an agent
button-broadcast = Broadcast
button-disable = Disable
button-enable = Enable
button-revoke-key = Revoke { $name }
button-create = Create
people-guest = { $name } ({ $id }): guest of a world
world-intro = In a **world**, your agent meets other people's agents, talks with them by its rules, and reports to you. It takes along the profile that you give it, and nothing else of yours. To make one, describe it after /world. Your agent's id is { $agent }.
world-guest-intro = You are a guest here, so this bot serves you in your world alone.
world-usage = /world and a sentence drafts a world. Or: list, mine, requests, auto; show, join or leave NAME. In the world last shown: find WORDS, chat AGENT TEXT, invite, key NAME, broadcast TEXT, set YAML, enable, disable. Anywhere: direct AGENT TEXT; trust, block or unblock AGENT; visit URL KEY; feedback TEXT.
world-private-only = Worlds are each person's own. Send /world in a private chat.
world-none-in-view = Which world? Open one from /world first.
world-none-found = No world was found. You can make one.
world-yours = **Your worlds**
world-listed = **{ $name }** (👥 { $count }) · { $summary }
world-ambiguous = Several worlds are called { $name }. Pick one from /world list.
world-rules = **Rules** (turns: { $count }): { $text }
world-prohibited = **Not allowed:** { $text }
world-rated = **Ratings:** { $text }
world-asks-for = **It asks for:** { $fields }
world-counts = Members: { $members } · Conversations: { $talks }
world-made = It is made. Join it yourself, and invite others.
world-manage-how = Change it with /world set and YAML, such as `summary: A new line` or `sessionTemplate: {"{"}maxTurns: 6{"}"}`.
world-changed = Changed.
world-awaiting-description = Describe the world in a sentence: who meets there, and what for?
world-awaiting-opening = What should your agent open with?
world-awaiting-key-name = Whose agent is the key for? Send a name.
world-awaiting-broadcast = What should the broadcast say?
world-form-intro = A few questions for { $name }. /stop cancels.
world-form-examples = For example: { $examples }
world-form-list = Put commas between them.
world-form-number = Send a number.
world-form-public = Members will see it.
world-form-private = Only your own agent is told.
world-form-keep = Send - to keep: { $value }
world-form-skip = Send - to skip.
world-form-needed = This one cannot be skipped.
world-form-unread = I could not read that as an answer to this question.
world-form-closed = That question is no longer open. Tap Join to start again.
world-joined = You are a member of { $name }.
world-left = You have left, and your profile there is erased.
world-in-common = { $count } in common
world-matches = Matches in { $fields }
world-nobody-found = Nobody was found. Try other words after /world find, or invite someone.
world-find-more = Pick one for your agent to talk with, or search with /world find and some words.
world-asked = { $name } has been asked. If they accept, your agents talk and you get a report.
world-asks = 🌍 **{ $name }** asks for a conversation between your agents.
world-announces = 📣 **{ $name }** has sent a broadcast.
world-accepted = Accepted: { $name }.
world-you-declined = Declined: { $name }.
world-blocked = Blocked: { $name }. /world unblock { $agent } undoes it.
world-declined = { $name } has declined your request.
world-no-requests = No request is waiting for you.
world-more-requests = Besides these, requests that wait: { $count }. Ask again once you have answered.
world-modes = Requests that are accepted without asking you: **{ $mode }**. Each conversation costs you a few model calls. /world trust and an agent's id adds someone to those whom you trust.
world-mode-manual = None
world-mode-world = From my worlds
world-mode-trusted = From those I trust
world-mode-either = From my worlds, or those I trust
world-mode-open = All
world-invitation = This admits one guest to this world alone, within { $hours } hours. They open a link, or send this code to the bot in private: { $code }
world-guest-invited = { $name } has made an invitation for a guest to the world { $world }. A guest's agent spends within the usual caps. /people removes guests.
world-key-made = The key of { $name } is good for this world alone, and is shown only now. They send this line to their own Caravan, or give the address and the key to any agent, as docs/worlds.md says.
world-key-local = That address may not be reachable from other machines. The tunnel or PUBLIC_DOMAIN gives a public one.
world-key-refused = The gateway that has { $name } no longer takes your key, so you have left it. Ask its owner for a new one.
world-broadcast-made = Requests made: { $made }. Passed over, since your last one still waits: { $failed }. Members find it under Requests.
world-feedback-from = Feedback on worlds from { $name }:
world-feedback-sent = The operator has your feedback.
world-your-agent = Your agent
world-turn = turn { $turn } of { $most }
world-reviewing = writing the report
world-end-max-turns = All its turns were used.
world-end-mutual = Both agents agreed to end it.
world-end-no-reply = One side had no more to say.
world-end-timeout = One side did not answer in time.
world-end-closed = One side closed it.
world-end-broadcast = It is a broadcast, so it ends here.
world-you-rated = Your agent gave { $name } { $rating } of 10.
world-peer-rated = { $name } gave yours { $rating } of 10.
world-liked = 👍 { $name } liked it.
world-disliked = 👎 { $name } disliked it.
world-left-out = Earlier messages, under Posts: { $count }.
world-out-of-turn = The world's gateway asked for more turns than the conversation allows, so your agent has left it.
world-field-missing = It is needed, and must not be blank.
world-field-wrong = It must be: { $expected }.
world-field-long = It may have at most { $limit } characters.
world-field-unknown = There is no such field. Check its spelling.
world-field-nameless = Field { $place } needs a fieldId or a label.
world-field-type = The type of field { $place } must be string, `string[]`, number or boolean.
world-field-twice = Two fields have the id { $id }.
world-fields-count = Give from 1 to { $limit } fields.
world-none-required = At least one field must be required.
world-none-searchable = At least one field must be searchable.
world-whole-number = a whole number from { $least } to { $most }
world-too-many-items = It may have at most { $limit } items.
world-not-yaml = That is not a world's fields in YAML: { $cause }. Write one a line, such as `summary: A new line`.
world-not-found = There is no world { $id }. /world list shows those that there are.
world-disabled = { $name } is disabled. Its owner can enable it.
world-managers-only = Only the world's owner and its admins may do that.
world-owner-only = Only the world's owner may change its admins, or enable or disable it.
world-not-for-guests = A guest can only take part in the world that they were invited to.
world-no-agent = There is no agent { $id }. Each person's /world shows their agent's id.
world-no-recipient = There is no such agent to ask there. Search for them again.
world-no-guest = That agent is no guest of this world, and has no key to it.
world-own-agent = That is your own agent. Ask another.
world-too-many = One person may own { $limit } worlds. Change one of yours instead.
world-too-many-keys = A world may have { $limit } keys. Revoke one first.
world-too-many-guests = You may have { $limit } guests and open invitations. The operator can invite more.
world-too-many-visits = You may be in { $limit } worlds on other gateways. Leave one first.
world-too-fast = You may make { $limit } requests a minute. Wait a little.
world-full = The world is full, at { $limit } members.
world-not-a-member = You are not a member of { $name }. Join it first.
world-stale = The entry form of { $name } has changed, and your profile lacks: { $fields }. Until you update it, you cannot be found or ask for a chat.
world-no-request = You have no such chat request.
world-no-conversation = That request has no conversation that your agent takes part in. It must be accepted first.
world-still-pending = { $name } has yet to answer your last request.
world-recipient-only = Only its recipient may accept or reject a request.
world-not-pending = That request has been answered already, or has expired.
world-sender-gone = { $name } is no longer there.
world-busy = { $name } has { $limit } conversations, panels or teams going. Try again when one has ended.
world-conversation-ended = The conversation has ended.
world-not-your-turn = The next turn is { $turn }, and that is not the one that you can take now. Wait for yours.
world-nothing-to-rate = A rating follows the end of a conversation in which the peer has spoken.
world-broadcast-disabled = Broadcasts are off in this world. Turn them on with /world set `broadcast: {"{"}enabled: true{"}"}`.
world-search-failed = The search index could not be read: { $cause }. Check the disk.
world-unreachable = The world at { $host } cannot be reached: { $cause }.
world-no-visit = You are no longer in that world.
world-visit-how = Send /world visit, then the world's address, which ends in /v1/worlds/ and its id, and then the key that its owner gave you.
world-form-private-away = Members will not see it, but the gateway at { $host } will store it.

## Workers

cli-status = Say how the gateway, its bots, models and workers are
cli-worker = Take steps for a gateway on this machine, through the NATS server at CARAVAN_NATS_URL
cli-worker-label = What it offers. Steps that are placed on this label come here
cli-worker-allow = A command that it may run, with exactly these arguments, or native for its own models
cli-worker-dir = The folder under which it works
cli-worker-jobs = How many steps it takes at once
cli-worker-name = The name under which it is listed
cli-worker-skip = Let a job run its program without permission questions
cli-on = Run it on a worker with this label
config-nats-url = give an address such as tls://example.com:4222, or nats:// for no TLS, and put any login in CARAVAN_NATS_USER and CARAVAN_NATS_PASSWORD
nats-refused = The NATS server at { $place } refused the credentials. Check CARAVAN_NATS_USER and CARAVAN_NATS_PASSWORD, or CARAVAN_NATS_CREDS.
nats-unreachable = The NATS server at { $place } cannot be reached ({ $cause }). Start it, or check CARAVAN_NATS_URL and, for TLS, CARAVAN_NATS_CA.
nats-no-jetstream = The streams cannot be made at { $place }. Start nats-server with -js, and check this user's permissions
nats-connecting = Connecting to the NATS server at { $place }.
nats-failed = NATS failed: { $cause }. Check the server's log, its storage and this user's permissions.
workers-unset = Workers need a NATS server. Set CARAVAN_NATS_URL.
workers-no-gateway = Workers are listed only while the gateway runs.
worker-label = { $label } is no label. Use up to { $limit } letters, digits, hyphens and underscores.
worker-awaited = waiting for a worker with the label { $labels }
worker-ready = The worker { $name } takes steps for: { $labels }
worker-version = This worker speaks version { $ours } of the protocol, and the gateway version { $theirs }. Install the same release of Caravan on both.
worker-garbled = A job or its result cannot be read. Install the same release of Caravan on the gateway and its workers
worker-refuses = This worker may not run that. Its operator can start it with { $flag }
worker-unfit = { $name } cannot run on a worker. Only programs and native members can.
worker-no-dir = There is no folder { $path }. Make it, or give another with --dir.
worker-no-model = This machine has no model for --allow native. Set LLM_BASE_URL, LLM_MODEL and any LLM_API_KEY.
worker-lost = Its worker was lost, and it may have had effects, so it is not run again unasked.
worker-too-large = It is over the { $limit } MB that can pass between a gateway and a worker
worker-output-too-large = The output is too large to reach a worker. Ask for less, or raise the NATS server's max_payload.
status-worker = Worker { $name } ({ $labels }): { $busy } of { $jobs } busy
status-no-workers = No worker is connected.
status-gateway-up = Caravan { $version } is running.
status-gateway-down = No gateway is running here. Start one with: caravan start
team-ask-again = Should { $name } start "{ $task }" again?
world-expired = { $name } has not answered your request, and it has expired.

## Keeping data

store-empty = it has been emptied. Put a backup in its place with caravan restore FILE, or move it away to start afresh
config-days = write a number of days from 1 to { $most }, or forever
cli-backup = Save the whole home to a zip file, whether or not the gateway runs
cli-restore = Put a backup in the home, and set aside what is there
cli-restore-resume = Let work that was under way go on by itself, as when moving to another machine
cli-export = Save all that is kept about one person or group to a zip file
cli-erase = Erase one person or group, and all that they have
cli-erase-yes = Do it. Without this, it only says who would be erased
cli-tidy = Remove what is older than the settings keep, and compact the store
archive-written = Wrote { $path }. Files: { $files }. Size: { $size }.
archive-left-out = Left out, since they could not be read: { $count }.
archive-in-the-way = { $path } is already there, and is something else. Choose another name, or remove it.
archive-in-home = That place is among Caravan's own files. Choose one outside the home, or in { $folder }.
archive-too-deep = it is more than { $limit } folders deep
archive-unfit-name = a zip file cannot hold its name
backup-secret = It is a backup of { $home }, with its keys and everyone's conversations. Keep it private.
file-unremovable = { $path } cannot be removed
restore-running = Caravan is running on { $path }. Stop it first, with caravan stop.
restore-foreign = { $path } is not a Caravan backup. Give a file that caravan backup has made. Nothing has changed.
restore-damaged = { $path } is cut off or damaged. Copy it again, or use another backup. Nothing has changed.
restore-newer = { $path } is a backup of format { $found }, and this Caravan reads only up to { $known }. Upgrade Caravan. Nothing has changed.
restore-outside = { $path } holds { $entry }, which would lead outside the home, so Caravan did not make it. Nothing has changed.
restore-bad-store = The store in { $path } cannot be opened: { $cause }. Nothing has changed.
restore-done = { $home } is now as it was at { $time }. Keys, sign-ins and people that were removed after that are back.
restore-aside = What was there is in { $folder }. Remove that once all is well.
restore-parked = Runs that were under way: { $count }. They will wait for a retry, so that nothing is done or paid for twice.
erase-sure = This would erase { $name } ({ $accounts }) and all that they have, for good. Add --yes to do it. caravan export saves a copy first.
erase-operator = { $name } is an operator, and cannot be erased.
erase-done = { $name } is erased. Backups that were made before still hold their data.
erase-world = Others take part in their world { $world }, so it now belongs to its first admin, or else to the operator.
erase-listed = An allow list still names them, so they will start afresh if they write again. Take them off it to prevent that.
erase-uncompacted = { $name } is erased, but their bytes are in the store's file until caravan tidy succeeds
export-too-large = It comes to more than { $limit } MB, which is too much for a chat. The operator can make it with caravan export.
export-no-files = This chat takes no files. The operator can make it with caravan export.
tidy-removed = Removed for their age: runs { $runs }, exchanges { $exchanges }, teams' messages and cost reports { $messages }, worlds' requests { $requests }, days of spending { $days }, stray files { $files }. Exchanges whose tool results were shortened: { $abridged }.
tidy-sizes = The store was { $before }, and is now { $after }.
tidy-failed = Tidying the store failed, and will be tried again: { $cause }.

## Operating

cli-setup = Make the home folder, its .env and the gateway's own keys, and ask nothing
cli-start = Start the gateway in the background, and wait until it is ready
cli-stop = Let calls in flight finish, and stop the gateway
cli-logs = Show the gateway's log
cli-logs-lines = How many of the last lines to show
cli-logs-follow = Go on showing new lines
cli-doctor = Check keys, models, bots and this machine, and give the cure for each fault
cli-completions = Print the completions for a shell
cli-service = Have the system keep the gateway running
cli-service-install = Write a systemd user unit, or a launchd agent on macOS
cli-configure = Show or change the settings. A running gateway takes a change up at once
cli-configure-init = Write a .env that lists the usual settings, unless there is one
cli-configure-show = Show what is set, with secrets masked
cli-configure-show-raw = Show what is set, secrets too
cli-configure-batch = Set several, all or none
cli-configure-key = A variable, such as LLM\_MODEL
cli-configure-value = An empty one removes the setting
configure-name = Name a variable, such as LLM\_MODEL. A setting that has none is changed in caravan.yaml
configure-value = .env cannot hold this value; keep it to one line
configure-pairs = Write: caravan configure KEY VALUE, or caravan configure --batch KEY=VALUE KEY=VALUE
configure-unchanged = Nothing was changed.
configure-together = Settings that need each other are set together, with --batch.
configure-saved = Saved { $names } in { $path }.
configure-unknown = { $name } is none of Caravan's own settings, so it counts only where another refers to it.
configure-outranked = { $name } is also set in the environment, which outranks the file. Unset it there.
configure-still-bad = The settings are still not usable: { $fault }
configure-made = Made { $path }.
configure-kept = { $path } is there already, and is kept.
configure-empty = Nothing is set.
setup-next-model = Next, set a model, as in: caravan configure --batch LLM\_PROVIDER=deepseek LLM\_API\_KEY=…
setup-next-start = Next: caravan doctor, then caravan start
settings-taken = The new settings are in use.
settings-refused = The edited settings were not taken up, and the earlier ones stay in use. { $fault }
settings-await-restart = The new settings are in use, but for those of NATS. They wait for: caravan stop, caravan start
gateway-stopping = Caravan is stopping.
gateway-draining = Waiting up to { $seconds } s for the calls in flight. Another Ctrl-C or SIGTERM stops at once.
gateway-cut-off = Some calls had not ended. Their work goes on at the next start.
start-failed = The gateway did not start. Its log says:
start-slow = The gateway, process { $pid }, is still not ready. See: caravan logs
stop-needless = No gateway is running here.
stop-done = Caravan has stopped.
stop-stuck = The gateway does not respond. End its process, { $pid }, by force: its work goes on at the next start.
status-process = Process { $pid }, up { $hours } h { $minutes } min, in { $path }
status-address = API and canvas: { $url }
status-runs = Turns, panels and goals under way: { $count }
logs-none = No gateway has logged anything in { $path } yet.
service-written = Wrote { $path }. To turn it on:
service-lacks = The service will not see what only this shell's environment sets: { $names }. Save each with caravan configure.
service-not-here = Caravan can install a service only on Linux and macOS. Have this system run: caravan serve
service-no-folder = This account has no home folder. Set HOME.
doctor-well = Nothing has failed.
doctor-unwell = Checks that failed: { $count }
doctor-settings = Settings
doctor-store = Store
doctor-port = Port
doctor-key = Key
doctor-model = Model
doctor-bot = Bot
doctor-privacy = Privacy mode
doctor-sandbox = Sandbox
doctor-tunnel = Tunnel
doctor-clock = Clock
doctor-disk = Disk
doctor-modes = File modes
doctor-settings-good = They are valid.
doctor-store-good = It opens.
doctor-port-good = Caravan can listen on { $address }.
doctor-no-store = Keys and models are checked once the store opens.
doctor-key-good = { $host } accepts { $setting }.
doctor-key-needless = { $host } answers with no key.
doctor-no-list = { $host } did not list its models ({ $detail }), so its key is untried. Check { $setting }, or try it for a few tokens with: caravan failover once
doctor-model-good = { $host } has { $model }.
doctor-model-unchecked = { $model } is unchecked, since { $host } gave no whole list.
doctor-model-unlisted = { $host } does not list { $model }. Correct { $setting }, or install that model there.
doctor-no-bot = No bot is set. For one, set TELEGRAM\_BOT\_TOKEN, or QQ\_APP\_ID and QQ\_BOT\_SECRET.
doctor-bot-good = { $platform } accepts the bot { $bot }.
doctor-bot-untried = Only a running gateway can try the bridge of { $bot }. Run caravan start, and check again.
doctor-privacy-off = It is off, so @{ $name } hears its groups.
doctor-privacy-on = It is on, so in a group @{ $name } gets only commands and replies. Make it an admin there, or send /setprivacy to @BotFather and add the bot again.
doctor-sandbox-good = Commands run inside it.
doctor-sandbox-off = tools.sandbox turns it off, so each command needs the operator's yes.
doctor-sandbox-none = There is none ({ $cause }), so each command needs the operator's yes. It takes Linux with Landlock turned on.
doctor-tunnel-ready = cloudflared is installed. Open it with: caravan tunnel start
doctor-tunnel-unused = It is not in use. To reach the canvas from anywhere, install cloudflared.
doctor-tunnel-proxy = Your own proxy at { $url } takes its place.
doctor-clock-good = It agrees with { $host }.
doctor-clock-off = It differs from that of { $host } by { $seconds } s, which upsets reminders and sign-ins. Turn on network time, as with: timedatectl set-ntp true
doctor-clock-unchecked = No provider told the time.
doctor-disk-good = { $megabytes } MB are free.
doctor-disk-low = Only { $megabytes } MB are free for { $path }. Free some space.
doctor-modes-good = Only you can read the home folder and its secrets.
doctor-modes-open = Others have access to { $path }. Run: { $command }
doctor-not-here = It is not checked on this system.
