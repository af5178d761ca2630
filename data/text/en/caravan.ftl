# Interface text. Messages are Markdown, and the values put into them are escaped.

## Help

about-oasis = Put a question to a panel of experts
about-team = Hand a goal to a team
about-rule = Add a lasting rule, or list the rules
about-new = Start a fresh conversation
about-stop = Stop what is running here
about-retry = Do the last thing again
about-steer = Add a word to the running panel or team
about-status = See what is running, and today's use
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
button-cancel = Cancel
button-goal = ✍️ Give a goal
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

## Conversation

new-session = This is a fresh conversation. The rules still hold.
no-media = I cannot open photos, files or voice messages. Please send it as text.
cut-off = ✂️ The model reached its length limit here.
stopped = ⏹ Stopped.
parked = ⚠️ Caravan crashed three times in a row while working on this, so it is set aside. /retry takes it up again.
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
message-refused = ⚠️ The chat service refused a message of mine ({ $why }). /retry asks again.
buttons-refused = ⚠️ The chat service refused that message's buttons ({ $why }). Typed commands still work: see /help.
store-failed = ⚠️ I could not answer that, because of the store: { $cause }.
store-trouble = ⚠️ Caravan cannot store anything: { $cause }. Nothing is lost: messages wait, and work goes on by itself afterwards.

## Models

model-down = The model { $model } at { $host } is down. Check that its server is running and can be reached.
model-silent = The model { $model } at { $host } did not answer in time. If it is only slow, raise { $prefix }\_TIMEOUT\_SECONDS.
model-busy = The model { $model } is overloaded, or its rate limit is reached. Give it a minute.
model-billing = The account at { $host } is out of credit. The operator needs to top it up.
model-key = The API key was refused by { $host }. The operator needs to correct { $prefix }\_API\_KEY and restart Caravan.
model-unknown = There is no model { $model } at { $host }. The operator needs to check { $prefix }\_MODEL and { $prefix }\_BASE\_URL.
model-too-long = This is more text than { $model } can read at once. Send less.
model-content = The vendor of { $model } refused this content. Try other words.
model-rejected = The model { $model } rejected the request. It may lack something that this needs, such as tools.
model-empty = The model { $model } gave an empty answer.
model-detail = ({ $detail })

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
card-stopped = stopped
tokens = { $count } tokens
no-posts = Nobody has posted in this run.
steps-failed = ⚠️ Some work by { $names } is missing.
oasis-intro = A panel discusses your question and votes, and you get its verdict. On it: { $names }. Write /oasis and then the question, or:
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

## People

stranger = This bot is private. Ask its operator for an invitation. Your id is { $id }.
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
invite-no-bot = There is no bot to invite anyone to. Set TELEGRAM\_BOT\_TOKEN and restart Caravan.
invite-failed = No invitation could be made: { $cause }.
people-heading = **People and groups** ({ $count }). /invite admits more.
people-operator = { $name } ({ $id }): operator
people-listed = { $name } ({ $id }): in the allow list; remove them there
people-invited = { $name } ({ $id }): invited
pair-by-link = Open this link to become the bot's operator. It works once: { $link }
pair-by-code = Send this code to the bot { $bot } to become its operator. It works once: { $code }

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
setup-token = A Telegram bot token from @BotFather (Enter to skip):
setup-proxy = A proxy for Telegram, such as socks5h://127.0.0.1:1080 (Enter for none):
setup-bot-works = ✓ The bot is @{ $name }.
setup-saved = Saved in { $path }.
setup-no-answer = Set-up got no answer. Run `caravan` in a terminal, or set LLM\_BASE\_URL, LLM\_API\_KEY and LLM\_MODEL.
