# 界面文字。消息是 Markdown，填入的值会被转义。

## 帮助

about-oasis = 请专家组讨论一个问题
about-team = 把一个目标交给团队
about-rule = 添加长期规则，或查看规则
about-new = 开始新的对话
about-stop = 停止这里正在进行的工作
about-retry = 把上一件事再做一次
about-steer = 给进行中的专家组或团队补充一句
about-status = 查看进行中的工作和今日用量
about-invite = 邀请一个人或一个群
about-people = 查看和移除成员与群
about-help = 查看命令
help-private = 我是 Caravan。直接发消息就能聊天，也可以使用命令。
help-group = 我是 Caravan。@我或回复我就能聊天。发送 /help 查看命令。
welcome-operator = 你是这个 Caravan 的管理者。直接发消息就能聊天，也可以使用命令。
privacy-mode = Telegram 的隐私模式让我看不到本群的大部分消息，@我的也不例外。把我设为管理员即可解决。
terminal-ready = Caravan 已就绪。输入文字即可聊天，/help 查看命令，Ctrl-D 退出。

## 按钮

button-ask = ✍️ 提问
button-cancel = 取消
button-goal = ✍️ 给出目标
button-more = 更多
button-new = 新对话
button-panel = 🏝 专家组
button-posts = 发言记录
button-remove = 移除 { $name }
button-resume = 继续
button-retry = 重试
button-rules = 规则
button-status = 状态
button-stop = 停止
button-team = 🐪 团队
choose-by-number = 回复数字选择：

## 对话

new-session = 已开始新的对话，规则仍然有效。
no-media = 我无法打开图片、文件或语音，请用文字发送。
cut-off = ✂️ 模型在这里达到了长度上限。
stopped = ⏹ 已停止。
parked = ⚠️ Caravan 处理这件事时连续崩溃了三次，已暂时搁置。发送 /retry 可以继续。
retry-hint = 内容没有丢失，发送 /retry 可以重试。
nothing-to-stop = 这里没有正在进行的工作。
nothing-to-retry = 没有可以重试的内容：它已经完成、正在进行，或者已经太久远。
nothing-to-steer = 这里没有进行中的专家组或团队，无法补充。
nothing-to-cancel = 我没有在等你的回复。
cancelled = 已取消。
steer-how = 请写下需要考虑的内容，例如：/steer 预算不超过 500 元
steered = 收到，后续步骤会考虑这一点。
too-many-steers = 每次任务最多补充 { $limit } 次，已达上限。请等它结束，或停止后重新开始。
too-many-runs = 已有 { $limit } 个任务在进行，达到上限。请等其中一个结束，或发送 /stop 停止。
queue-full = 这里已有 { $limit } 条消息在排队，这一条没有收下。请等它们得到回答后再发。
too-fast = 每分钟超过了 { $limit } 条消息，有些没有收下。请等一分钟再重发。
possible-repeat = （这条消息可能重复。）
message-refused = ⚠️ 聊天平台拒绝了我的一条消息（{ $why }）。发送 /retry 可以重新生成。
buttons-refused = ⚠️ 聊天平台拒绝了这条消息的按钮（{ $why }）。输入命令仍然有效，见 /help。
store-failed = ⚠️ 存储出了问题，这条消息无法回答：{ $cause }。
store-trouble = ⚠️ Caravan 现在无法写入存储：{ $cause }。内容不会丢失：消息会等待，恢复后自动继续。

## 模型

model-down = { $host } 上的模型 { $model } 无法使用。请检查它的服务器是否在运行、能否连通。
model-silent = { $host } 上的模型 { $model } 没有及时回答。如果它只是比较慢，请调大 { $prefix }\_TIMEOUT\_SECONDS。
model-busy = 模型 { $model } 过载或已被限流，请稍等一分钟。
model-billing = { $host } 的账户余额不足，需要管理者充值。
model-key = { $host } 拒绝了 API 密钥。需要管理者改正 { $prefix }\_API\_KEY 并重启 Caravan。
model-unknown = { $host } 上没有模型 { $model }。需要管理者检查 { $prefix }\_MODEL 和 { $prefix }\_BASE\_URL。
model-too-long = 内容超出了 { $model } 一次能读的长度，请发短一些。
model-content = { $model } 的服务商拒绝了这段内容，请换一种说法。
model-rejected = 模型 { $model } 拒绝了请求。它可能缺少所需的能力，例如工具调用。
model-empty = 模型 { $model } 的回答是空的。
model-detail = （{ $detail }）

## 规则

rule-added = 已添加 { $count } 条规则：{ $rules }
rule-known = 这条规则已经有了。
rule-no-room = 没有添加：每个聊天最多 { $rules } 条规则，合计 { $characters } 个字符。发送 /rule 可以移除一些。
rules-heading = **规则**
rules-none = 还没有规则。可以这样添加：/rule 回答不超过两句话

## 任务

card-done = 已完成
card-failed = 失败
card-stopped = 已停止
tokens = { $count } token
no-posts = 这次任务还没有人发言。
steps-failed = ⚠️ 缺少 { $names } 的部分工作。
oasis-intro = 专家组会讨论你的问题并投票，然后给出结论。成员：{ $names }。请在 /oasis 后面写上问题，或者：
oasis-awaiting = { $name }，请回复要交给专家组的问题。
oasis-round = 第 { $round } 轮，共 { $most } 轮
oasis-concluding = 正在写结论
oasis-post = **#{ $id } { $author }** 👍 { $up } 👎 { $down }
oasis-favourite = 🗳 支持最多：{ $author } 的第 { $id } 条发言，支持者 { $backers }。
oasis-dissent = 反对：{ $names }。
oasis-abstained = 未表示支持：{ $names }。
oasis-unanimous = 无人反对。
oasis-no-favourite = 🗳 没有发言得票，专家组未达成一致。
team-intro = 队长会把你的目标分给队员，然后汇报。队员：{ $names }。请在 /team 后面写上目标，或者：
team-awaiting = { $name }，请回复要交给团队的目标。
team-planning = 正在规划
team-working = 正在做 { $tasks } 项任务
team-reviewing = 正在汇总
team-post = **{ $name }** · { $task }
team-no-report = ⚠️ 队长一直在分派任务，没有写出报告。以下是队员的成果。

## 状态

status-heading = **Caravan { $version }**，已运行 { $hours } 小时 { $minutes } 分钟
status-models = 模型：{ $models }
status-rules = 规则：{ $count } 条
status-spend = 今日（UTC）：调用模型 { $calls } 次，输入 { $input } token（缓存命中 { $cached }），输出 { $output }
status-idle = 这里没有正在进行的工作。
status-answering = 正在回答一条消息，还有 { $waiting } 条在排队。
status-run = 进行中：/{ $command } { $title }

## 成员

stranger = 这是私人机器人，请向管理者索取邀请。你的 ID 是 { $id }。
admins-only = { $name }，只有本群管理员和 Caravan 的管理者可以这样做。
admin-check-failed = 我没能确认你是不是本群管理员，请再试一次。
operator-only = 只有管理者可以这样做。
private-only = 这会在群里显示其他人的名字，请私聊我。
group-admitted = 现在本群所有人都可以和我对话了。
invite-heading = 这份邀请可供一个人或一个群使用，{ $hours } 小时内有效。
invite-links =
    邀请个人：{ $person }
    邀请群：{ $group }
invite-code = 请对方私聊或在群里把这个邀请码发给机器人 { $bot }：{ $code }
invite-no-bot = 还没有可以邀请别人使用的机器人。请设置 TELEGRAM\_BOT\_TOKEN 并重启 Caravan。
invite-failed = 无法生成邀请：{ $cause }。
people-heading = **成员与群**（{ $count }）。发送 /invite 邀请更多。
people-operator = { $name }（{ $id }）：管理者
people-listed = { $name }（{ $id }）：在允许名单中，请到名单里移除
people-invited = { $name }（{ $id }）：受邀
pair-by-link = 打开这个链接即可成为机器人的管理者，仅限一次：{ $link }
pair-by-code = 把这个配对码发给机器人 { $bot } 即可成为它的管理者，仅限一次：{ $code }

## 首次运行

setup-welcome = 欢迎使用 Caravan。它需要一个模型，机器人可以稍后再加。
setup-which-source = 模型在哪里？
setup-local = { $name }，正在 { $host } 运行
setup-found-key = { $name }（{ $host }），使用 { $variable } 中的密钥
setup-other-server = 其他兼容 OpenAI 的服务器
setup-choose = 请选择 1 到 { $count }（回车选 1）：
setup-key = 你的 { $name } API 密钥：
setup-address = 它的基础地址，例如 http://127.0.0.1:8000/v1：
setup-optional-key = 它的 API 密钥（没有就直接回车）：
setup-which-model = 使用哪个模型？
setup-model-name = 模型名称：
setup-checking = 正在请 { $model } 回答一个词……
setup-model-works = ✓ { $model } 可以回答。
setup-token = 来自 @BotFather 的 Telegram 机器人令牌（回车跳过）：
setup-proxy = 连接 Telegram 的代理，例如 socks5h://127.0.0.1:1080（没有就直接回车）：
setup-bot-works = ✓ 机器人是 @{ $name }。
setup-saved = 已保存到 { $path }。
setup-no-answer = 设置过程没有收到回答。请在终端里运行 `caravan`，或设置 LLM\_BASE\_URL、LLM\_API\_KEY 和 LLM\_MODEL。
