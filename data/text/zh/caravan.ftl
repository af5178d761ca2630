# 界面文字。消息是 Markdown，填入的值会被转义。

## 帮助

about-oasis = 请专家组讨论一个问题
about-team = 把一个目标交给团队
about-rule = 添加长期规则，或查看规则
about-remind = 设置提醒或定时任务
about-jobs = 查看和删除定时任务
about-memory = 查看、搜索和删除记忆
about-sessions = 回到之前的对话
about-new = 开始新的对话
about-stop = 停止这里正在进行的工作
about-retry = 把上一件事再做一次
about-steer = 给进行中的专家组或团队补充一句
about-status = 查看进行中的工作和今日用量
about-model = 查看由哪个模型回答，或固定一个
about-cost = 查看用量和费用
about-settings = 选择语言和时区
about-link = 关联你在其他平台的账号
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
button-always = 总是允许
button-deny = 拒绝
button-forget = 确认忘记
button-once = 允许一次
button-remind = ⏰ 添加
button-revoke = 撤销长期许可（{ $count }）
button-search = 🔍 搜索
button-cancel = 取消
button-goal = ✍️ 给出目标
button-go-on = 提高上限并继续
button-pin = 📌 { $model }
button-join = 是我本人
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
choose-in-group = @我并回复数字选择：

## 对话

new-session = 已开始新的对话，规则仍然有效。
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
more-follows = （还有后续。如果没有收到，请给我发 /status。）
links-removed = （这里不允许发链接，我已把链接去掉。）
link-mark = \[链接{ $number }\]
window-closing = ⏳ 这件事比较久，快要超过平台允许我回复的时限了。如果结果没有自动发来，请给我发 /status，我会先把结果发给你。
window-switch = 想第一时间收到结果，群主可以在本群的机器人设置里打开“{ $switch }”。
message-refused = ⚠️ 聊天平台拒绝了我的一条消息（{ $why }）。发送 /retry 可以重新生成。
store-failed = ⚠️ 存储出了问题，这条消息无法回答：{ $cause }。
store-trouble = ⚠️ Caravan 现在无法写入存储：{ $cause }。内容不会丢失：消息会等待，恢复后自动继续。

## 模型

model-down = { $host } 上的模型 { $model } 无法使用。请检查它的服务器是否在运行、能否连通。
model-silent = { $host } 上的模型 { $model } 没有及时回答。如果它只是慢，请调高 { $setting }。
model-overloaded = 模型 { $model } 负载过高，请稍等一分钟。
model-throttled = 已达到 { $model } 的速率限制，请稍等一分钟。
model-billing = { $host } 上用于 { $model } 的账户余额不足，需要管理者充值。
model-key = { $host } 拒绝了 API 密钥。管理者需要更正 { $setting } 并重启 Caravan。
model-unknown = { $host } 上没有模型 { $model }。管理者需要检查 { $name } 和 { $url }。
model-retired = 模型 { $model } 自 { $date } 起停用，请在设置中改用它的后继 { $successor }。
model-region = { $host } 不为本地区提供服务。管理者需要换一家厂商，或设置 { $setting }。
model-too-long = 内容超出了 { $model } 一次能读的长度，请发短一些。
model-content = { $model } 的服务商拒绝了这段内容，请换一种说法。
model-rejected = 模型 { $model } 拒绝了这个请求。
model-unable = 模型 { $model } 无法处理其中的某些内容，例如图片或工具。管理者可以添加能处理的模型。
model-empty = 模型 { $model } 的回答是空的。
model-detail = （{ $detail }）
model-automatic = **模型：** 按每条消息自动选择。
model-pinned = **模型：** 已固定为 { $model }。
model-last = 上一条回答来自 { $model }。
model-why-signs = 那条消息被归为{ $class }，依据：{ $signs }。
model-why-follow-up = 那条消息是对{ $class }的追问。
model-why-unsure = 那条消息没有超出闲聊的需要。
model-chain = { $class }：{ $models }
model-not-here = 这里没有 { $name }。可用的有：{ $known }。
class-chat = 闲聊
class-writing = 写作
class-reasoning = 推理
class-coding = 编程

## 规则

rule-added = 已添加 { $count } 条规则：{ $rules }
rule-known = 这条规则已经有了。
rule-no-room = 没有添加：每个聊天最多 { $rules } 条规则，合计 { $characters } 个字符。发送 /rule 可以移除一些。
rules-heading = **规则**
rules-none = 还没有规则。可以这样添加：/rule 回答不超过两句话

## 任务

card-done = 已完成
card-failed = 失败
card-paused = 已暂停
card-stopped = 已停止
tokens = { $count } token
no-posts = 这次任务还没有人发言。
steps-failed = ⚠️ 缺少 { $names } 的部分工作。
oasis-intro = 专家组会讨论你的问题并投票，或者直接完成你交代的事。专家按问题挑选。输入 /oasis 加上问题，或者：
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
status-bot = 机器人 { $bot }：{ $state }。最近收到：{ $received }；最近发出：{ $sent }。
link-up = 已连接
link-blocked = 已连接，但无法发送
link-connecting = 正在连接
link-stopped = 已停止
ago-never = 从未
ago-seconds = { $count } 秒前
ago-minutes = { $count } 分钟前
ago-hours = { $count } 小时前

## 设置

language-name = 中文
language-automatic = 自动
settings = **设置**
    语言：{ $language }

## 成员

stranger = 这是私人机器人，请向管理者索取邀请。你的 ID 是 { $id }。
stranger-group = 本群的 ID 是 { $id }。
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
invite-no-bot = 还没有可以邀请别人使用的机器人。请按 docs/settings.md 设置一个，然后重启 Caravan。
invite-failed = 无法生成验证码：{ $cause }。
people-heading = **成员与群**（{ $count }）。发送 /invite 邀请更多。
people-operator = { $name }（{ $id }）：管理者
people-listed = { $name }（{ $id }）：在允许名单中，请到名单里移除
people-invited = { $name }（{ $id }）：受邀
pair-by-link = 打开这个链接即可成为机器人的管理者，仅限一次：{ $link }
pair-by-code = 私聊机器人 { $bot } 并发送这个配对码，即可成为它的管理者，仅限一次：{ $code }

## 关联账号

link-code = 请在 { $minutes } 分钟内用你的另一个账号把下面这行发给我，或者发到需要我认出你的 QQ 群里。不要交给别人，否则对方会共用你的规则和任务。

    /link { $code }
link-how = 发送 /link 可以得到关联码，用来关联另一个账号。
link-accounts = 已关联：{ $accounts }
link-in-private = 群里任何人都可能拿走关联码，请私聊我发送 /link。
link-unknown = 这个关联码不存在、已用过或已过期。请用另一个账号发送 /link 重新获取。
link-same-account = 这个关联码就是当前账号的，请用你的另一个账号发送。
link-confirm = 机器人 { $bot } 上的 { $name } 是你本人吗？确认后，两个账号会共用规则、任务和权限。如果关联码是别人给你的，请不要确认。
link-done = 你的账号已关联。
link-told = 机器人 { $bot } 上的账号 { $id } 已与你关联。发送 /link 可以移除。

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
setup-token = 输入 qq 设置 QQ 机器人，或粘贴 @BotFather 给的 Telegram 令牌（回车跳过）：
setup-proxy = 连接 Telegram 的代理，例如 socks5h://127.0.0.1:1080（没有就直接回车）：
setup-bot-works = ✓ 机器人是 @{ $name }。
setup-qq-how = 如何设置 QQ 机器人？
setup-qq-scan = 用 QQ 扫描二维码
setup-qq-paste = 粘贴 q.qq.com 上的 AppID 和 AppSecret
setup-qq-app-id = AppID：
setup-qq-secret = AppSecret：
setup-qq-waiting = 请用手机 QQ 扫码，或打开 { $link }
setup-qq-expired = 二维码已过期。输入 qq 可以重新获取。
setup-qq-failed = 扫码设置失败（{ $cause }）。请输入 qq，改为粘贴凭据。
setup-qq-works = ✓ QQ 已接受这个机器人。
setup-no-bot = 机器人的信息不完整，请填写每一项。
setup-no-model = 模型的信息不完整，请填写每一项。
setup-saved = 已保存到 { $path }。
setup-no-answer = 设置过程没有收到回答。请在终端里运行 `caravan`，或设置 LLM\_BASE\_URL、LLM\_API\_KEY 和 LLM\_MODEL。

## 机器人

bot-named = 机器人 { $bot }：
bot-retrying = Caravan 会继续尝试。
bot-recovered = 机器人 { $bot } 已恢复。
bot-telegram-token = Telegram 拒绝了机器人令牌。请从 @BotFather 重新复制到 { $setting }。
bot-qq-secret = QQ 拒绝了机器人的凭据。请从 q.qq.com 重新复制到 { $id } 和 { $secret }。
bot-onebot-token = 协议端拒绝了令牌。请把 { $setting } 设为协议端所用的令牌。
bot-unreachable = 连不上 { $platform }（{ $cause }）。请检查网络或 { $setting }。
bot-no-bridge = 连不上协议端（{ $cause }）。请检查它是否在运行，以及 { $setting }。
bot-stalled = 连接没有响应，正在重新建立。
bot-rival = 另一个程序正在接收这个机器人的消息。请停止它，或给 Caravan 单独建一个机器人。
bot-has-webhook = 这个机器人设有 webhook，消息被发到了别处。请用 Bot API 的 deleteWebhook 移除。
bot-address = QQ 不允许从本机的地址调用。请在 q.qq.com 把它加入机器人的 IP 白名单。如果调用经过了代理，请把 { $setting } 设为 none。
bot-rights = 这个机器人缺少所需的 QQ 权限（{ $cause }）。请在 q.qq.com 检查它的权限。
bot-delisted = QQ 表示这个机器人已下架或只能使用沙箱。请将它上线，或把 { $setting } 设为沙箱地址。
bot-banned = 这个机器人已被 QQ 封禁，请到 q.qq.com 申诉。
bot-protocol = QQ 以代码 { $code } 关闭了连接，这说明 Caravan 有缺陷，请反馈给我们。
bot-awaiting-bridge = 还没有协议端连入。请把它的反向 WebSocket 指向 Caravan 端口上的 { $path }。
bot-signed-out = 协议端已连接，但它的 QQ 账号已掉线，请在那里重新登录。
bot-no-listener = Caravan 无法监听（{ $cause }）。请停止占用端口的程序，或修改 PORT\_AGENT、CARAVAN\_BIND。

## 启动

cli-about = 聊天里的 AI 智能体团队。不带参数运行时，会先询问缺少的设置，然后启动机器人和终端聊天。
cli-serve = 在前台运行机器人，不询问任何问题
serve-no-model = 还没有设置模型。请先运行一次 `caravan`，或在环境变量或 { $path } 中设置 LLM\_BASE\_URL 和 LLM\_MODEL。
serve-no-key = { $name } 需要 API 密钥。请设置 { $setting }。
home-none = 当前用户没有数据目录。请把 CARAVAN\_HOME 设为存放 Caravan 状态的目录。
home-unusable = { $path } 不能用作 Caravan 的主目录。请把 CARAVAN\_HOME 设为可写的目录
home-taken = 已有另一个 Caravan 在使用 { $path }。请先停止它，或给这一个单独设置 CARAVAN\_HOME。
home-unwritable = 无法写入 { $path }

## 存储

store-unopened = 无法打开存储 { $path }：{ $cause }。
store-unwritable = Caravan 无法写入 { $path }：{ $cause }。内容不会丢失：消息会等待，恢复后自动继续。
store-writable = 存储已恢复写入。
store-full = 磁盘已满，请腾出空间
store-foreign = 它不是 Caravan 的存储文件。请把它移走，或从备份恢复
store-io = { $cause }。请检查磁盘和文件权限
store-damaged = 它已损坏（{ $why }）。请从备份恢复主目录
store-newer = 它的格式是 { $found }，而这个 Caravan 最高只能读 { $known }。请升级 Caravan

## 设置中的错误

config-in-file = { $path } 第 { $line } 行：{ $problem }。
config-in-environment = 环境变量 { $name }：{ $cure }。
config-unreadable = { $path } 必须可读，并以 UTF-8 保存
config-yaml = { $cause }。请写成 key: value，冒号用半角，缩进用空格
config-assignment = 请写成 NAME=value，或在行首加 # 跳过这一行
config-quotes = 请用一对引号包住整个值，或者不用引号
config-twice = 这一项设置了两次，请只保留一个
config-website = 这是厂商的网站，请写 { $url }
config-variable-unset = 变量 { $name } 没有设置，请在 .env 或环境变量中设置
config-name-misspelt = 没有 { $name }，请写 { $meant }
config-name-unknown = 没有 { $name }，请写 { $known } 之一，或对已设置的提供方写“提供方/模型”
config-keys-unused = 这个智能体没有使用该提供方的模型，请在它的 models 中列出一个
config-name = 名字最多 32 个字符，只能用英文字母、数字、- 或 \_，且不能是 terminal、api、model 或 fallback
config-only-in-environment = 写在文件里不起作用，请改在环境变量中设置。文件里可以为每个机器人和模型单独设置代理，例如 TELEGRAM\_PROXY
config-misspelt = 没有这项设置，请写 { $meant }
config-unknown = 没有这项设置，这里可用的有 { $known }
config-wants-value = 这里需要一个值，而不是更多的键
config-wants-keys = 这里需要在下面缩进写 key: value，而不是一个值
config-one-of = 请写其中之一：{ $choices }
config-provider = 请写 { $choices } 之一，或删去此项并给出基础地址
config-url = 请写完整的地址，开头为以下之一：{ $schemes }
config-number = 请写 { $least } 到 { $most } 之间的数
config-proxy = 请写代理地址，例如 http://127.0.0.1:7890 或 socks5h://127.0.0.1:1080，或者写 none
config-address = 请写 IP 地址，例如 127.0.0.1；写 0.0.0.0 表示本机的所有地址
config-secret = 其中有空格或非 ASCII 字符，请重新粘贴，不要带其他内容
config-telegram-token = 请粘贴 @BotFather 给出的完整令牌，形如 123456:ABC-DEF
config-app-id = 请写 q.qq.com 上机器人的 AppID，它是一串数字
config-bad-id = { $id } 不是有效的 ID；给机器人发消息，它会告诉对方自己的 ID
config-no-kind = 这个机器人需要一行 kind: telegram、kind: qq 或 kind: onebot
config-agent-or-team = 一个机器人只能设置 agent 或 team 之一
config-bot-lacks = 机器人 { $bot } 缺少 { $setting }，无法启动，请设置。
config-twins = 机器人 { $one } 和 { $other } 是同一个账号，会互相抢消息，请只保留一个。
config-no-address = 模型没有地址。请设置 { $url } 或 { $provider }。
config-no-name = 模型没有名字。请设置 { $setting }。

## Failover

failover-switched = 🔀 已从 { $from } 切换到 { $to }。
failover-returned = ✅ { $model } 已恢复，重新启用。
failover-exhausted = 🚨 整条链上没有模型能回答。
failover-forced = { $to } 现在排在每条链的最前面，直到执行：caravan failover restore
failover-restored = 各条链已还原，所有故障记录已清除。
failover-active = 闲聊由 { $name } 回答。
failover-no-log = 还没有发生过切换。

## Spending

cap-run = 继续可能会超过单次运行 { $limit } 的上限。
cap-day = 继续可能会超过每天（UTC）{ $limit } 的上限。
cap-asked = 已暂停，并已询问管理者是否继续。
cap-of = { $name } 的任务已暂停。
cap-raised = 上限已再增加一份，暂停的任务继续进行。
cap-raised-already = 这个上限已经提高过了，或没有任务在等它。
cost-today = **今天（UTC）：** { $cost }，上限 { $cap }。模型调用 { $calls } 次。
cost-unpriced = 价格未知的部分：{ $count } 个 token，上限 { $cap }。
cost-and-tokens = { $cost }，另有 { $count } 个价格未知的 token
cost-line = { $name }：{ $cost } · 输入 { $input }（缓存 { $cached }），输出 { $output }
cost-by-agent = **按智能体**
cost-by-model = **按模型**
cost-runs = **最近的运行**
cost-calls = **最近的调用**
cost-days = **按天**
cost-everyone = **今天所有人：**

## The API

api-no-route = 没有这个路径。OpenAI 客户端的基础地址以 /v1 结尾。
api-no-method = 这个路径需要另一种 HTTP 方法。
api-too-large = 请求体超过了 { $limit } MB。请少发一些，或缩小图片。
api-bad-request = 无法使用这个 JSON 请求体：{ $problem }
api-no-question = messages 必须以用户的消息或工具结果结尾
api-session-id = session\_id 的长度必须是 1 到 { $limit } 个字节
api-no-key = 没有提供 API 密钥。请发送请求头 Authorization: Bearer，后接密钥或“用户名:密码”。
api-wrong-key = API 密钥或密码有误，或已被撤销。管理者可以用 caravan key new 或 caravan add-user 重新设置。
api-too-many-guesses = 这个用户的密码错误次数太多，请等一分钟。
api-internal-token = 这个路径需要在请求头 X-Internal-Token 中提供 INTERNAL\_TOKEN。
api-operator-key = 这个路径需要以 CARAVAN\_API\_KEY 作为 Bearer 密钥。
api-cap-day = 管理者可以在聊天中，或用 caravan cost --raise 提高上限。
api-cap-run = 请少发一些，或请管理者在 caravan.yaml 的 caps 中提高上限。
api-triggered = 已保存，将在该会话中回答。

## The command line

cli-json = 输出 JSON
cli-route = 显示一条消息的类别，以及会依次尝试的模型
cli-failover = 查看和调整模型的健康状态
cli-failover-status = 显示每个智能体和模型的健康状态
cli-failover-once = 向每个模型要一个词，然后显示健康状态
cli-failover-to = 把一个智能体或模型放到每条链的最前面
cli-failover-restore = 撤销上述设置，并清除所有故障和冷却
cli-failover-log = 列出切换、恢复和整条链失效的记录
cli-cost = 按人、天、智能体、模型、运行和调用显示 token 与费用
cli-person = 名字、平台 ID，或 operator
cli-days = 回看多少天
cli-raise = 为其当天再增加一份上限，并继续被暂停的任务
cli-add-user = 添加 API 用户，或为其重设密码
cli-password = 不填则会询问
cli-key = 创建、列出和撤销 API 密钥
cli-key-new = 为某人生成新密钥，只显示这一次
cli-key-list = 列出密钥及其 ID
cli-key-revoke = 撤销这个 ID 的密钥
cli-connect = 输出客户端所需的设置
cli-connect-openclaw = 输出 OpenClaw 的提供方配置，附带一个专用的新密钥
connect-openclaw = 把下面的内容粘贴到 openclaw.json 的 models.providers.caravan，并把 agents.defaults.model.primary 设为 caravan/auto。
control-unopened = 其他 caravan 命令将无法连接到这个网关：{ $cause }。
person-unknown = 没有叫 { $name } 的人。请给出用户名，或 /people 中的 ID。
person-ambiguous = 有多个人叫 { $name }。请给出其中一个 ID：{ $ids }。
person-not-served = { $name } 不是正在服务的个人。请先用 /invite 或 caravan add-user。
user-name = 用户名为 1 到 64 个字符，不能含空格或冒号。
user-password = 密码不能为空，也不能以空格开头或结尾。
user-password-ask = 密码：
user-added = 已添加 { $name }。其 Bearer 密钥为“用户名:密码”。
user-reset = 已为 { $name } 重设密码。
keys-none = 还没有密钥。创建方法：caravan key new
keys-too-many = 每人最多 { $limit } 个密钥，请先撤销一些。
key-unknown = 没有这个 ID 的密钥。请查看：caravan key list
key-revoked = 密钥 { $id } 已撤销。

## Tools

tools-looped = ⚠️ 模型一直调用工具却没有给出回答，已被停止。请把任务拆小，或换一个模型。
subagent-ended = 🧵 **后台任务的结果：**
sent-for = 来自 { $name }：
approval-command = 🔐 { $name } 的任务想**在沙箱之外**运行这条命令，它将拥有你在这台机器上的权限。命令在对方的工作区里运行，可能会执行其中的文件：
approval-python = 🔐 { $name } 的任务想**在沙箱之外**运行这段 Python 代码，它将拥有你在这台机器上的权限：
approval-skill = 🔐 { $name } 的任务想使用技能 { $skill }。它在对方的工作区里，不是你安装的：
approval-waiting = 🔐 这一步需要管理者同意，已经去问了。发送 /stop 可以放弃。
approval-once = 已允许，仅此一次。
approval-always = 已允许，对方以后完全相同的请求不再询问。可在 /settings 撤销。
approval-denied = 已拒绝。
approval-closed = 这个请求已经结束了。
approvals-revoked = 所有长期许可都已撤销。
config-command-or-url = 请在 command 和 url 中填写且只填写一个
config-search-lacks = 所选的搜索服务需要设置 { $setting }。

## Media

media-failed = ⚠️ 无法读取 { $name }：{ $cause }
media-too-many = 一条消息最多带 { $limit } 个文件，请分几次发送。
media-too-large = 文件超过 { $limit } KB，模型无法接收。请发送小一些的。
media-no-sight = 这里的模型都不能看图。管理者可以添加一个能看图的模型。
media-no-scans = 它的页面是图片，而这里的模型都不能读 PDF。请改用照片发送。
media-no-hearing = 这里的模型都不能听语音。请改发文字，或请管理者设置 STT\_MODEL。
speech-failed = ⚠️ 无法生成语音：{ $cause }

## Memory

memory-heading = **记忆**
memory-none = 还没有记下任何内容。
memory-how = 发送 /memory 加关键词，可以搜索笔记和以往的对话。“/memory 记住 …”添加，“/memory 忘记 …”删除。
memory-awaiting = { $name }，请回复要搜索的内容。
memory-saved = 记下了。
memory-not-found = 没有找到这些内容。
memory-forget = 含有这些内容的笔记有 { $lines } 行，对话有 { $exchanges } 轮。忘记会把它们整条删除，且无法恢复。
memory-forgotten = 已经忘记。
memory-failed = ⚠️ 记忆暂时无法使用：{ $cause }
sessions-heading = **对话**
sessions-none = 这里还没有对话。
session-line = { $date } { $opening }
session-resumed = 已回到这段对话：{ $opening }
session-gone = 这段对话已经不存在了。

## Schedules

remind-how = 请先写时间，再写内容，例如：“/remind 20分钟后 喝水”、“/remind 明天早上九点 开会”、“/remind 每周一八点半 /ask 有什么新闻？”。也可以用五段式 cron。
remind-awaiting = { $name }，请回复时间和内容，例如：明天早上九点 开会
remind-set = ⏰ 已设置。
remind-ambiguous-date = 这个日期有歧义。请写成“3月4日”或“2027-03-04”。
remind-ambiguous-hour = 这个数字可能是钟点，也可能是内容。请写出完整时间，例如“明天早上7点 健身”。
remind-past = 这个时间已经过去了，请换一个。
remind-never = 这个时间不存在，请检查日期。
remind-too-often = 定时任务最多每分钟重复一次。
remind-no-text = 请在时间后面写上要提醒的内容。
remind-too-long = 定时任务的内容最多 { $limit } 个字符，请缩短。
remind-too-many = 这里已有 { $limit } 个定时任务，达到上限。请用 /jobs 删除一些。
remind-no-chat = 这种任务需要发到聊天里，而这位用户没有聊天。只能为其安排 turn。
zone-ask = 你在哪个时区？请选择，或回复名称，如 Asia/Shanghai 或“北京”。只问这一次。
zone-unknown = 不认识时区 { $name }。请写成 Asia/Shanghai 或 UTC+8 这样的形式。
settings-zone = 时区：{ $zone }。修改方法：/settings 时区 Asia/Shanghai
jobs-heading = **定时任务**
jobs-none = 没有定时任务。
job-once = **{ $time }** · { $text }
job-repeating = **{ $time }** 起重复（{ $phrase }）· { $text }
job-late = （这个任务迟到了：原定 { $time }，当时 Caravan 没有运行。）
api-cron = cron 必须是五段，如“0 9 \* \* 1-5”，或文字，如“20分钟后”
api-no-task = 这位用户没有这个任务。GET /tasks 可以列出任务。
button-approve = ✅ 批准
button-decline = 拒绝
button-skip = 跳过
button-follow-up = 💬 追问
button-rerun = 重做某一步
button-discuss = 改为讨论
button-execute = 改为直接做
button-file = 📄 存为文件
button-workflows = 工作流
button-experts = 专家
button-runs = 记录
button-run = ▶️ 运行
button-save = 保存
button-delete = 删除
button-make = ✨ 新建
button-add-expert = ⭐ 添加

## Panels and workflows

card-waiting = 等待批准
awaits-approval = ✋ 这一步获得批准后会继续。
nothing-to-approve = 没有等待批准的步骤。
nothing-to-skip = 没有失败的步骤，无需跳过。
starter-only = 这次运行的智能体使用发起人的权限，因此只有发起人可以给它指示。
step-failed = { $names } 的步骤失败了。
model-late = 它在 { $seconds } 秒内没有回答。调大 bot\_timeout 可以多等一会儿。
oasis-verdict = 结论
oasis-note = 说明
oasis-approval = 审批
oasis-step = 第 { $step } 步，共 { $most } 步
oasis-following-up = 正在回答追问
oasis-followed-up = 🗳 每位专家各回答了一次追问，未就此投票。
oasis-work = **#{ $id } { $author }**
oasis-unreadable = 这次运行的记录与计划不符，无法继续。请重新开始。
oasis-overrun = 工作流的循环运行超过 { $limit } 步或发言过多，仍未结束。请给每个循环设一个能够满足的条件。
oasis-nothing-left = 所有步骤都失败或被跳过，没有结果。
oasis-loop-left = ⚠️ 有一个循环连续运行 { $limit } 步后被中止，它的结束条件尚未满足。
oasis-stranded = ⚠️ 这些步骤没有运行，因为它们依赖的某个分支未被选中：{ $names }。
oasis-estimate = 预计调用模型 { $calls } 次，约 { $cost }。
oasis-estimate-open = 预计调用模型 { $calls } 次，约 { $cost }。使用工具会更多，循环最多可连续 200 步。
oasis-large = 🏝 **{ $title }** 规模较大。
oasis-offer-gone = 这一项已经处理过，或者已过期。请重新发起。
oasis-going-again = 已经在重做了。
oasis-pick-step = 重做哪一步？这一步及其后续会重做，其余保留，不再计费。
oasis-awaiting-run = { $name }，请回复要交给 { $workflow } 的问题。
oasis-awaiting-description = { $name }，请回复这个工作流要做什么。
oasis-awaiting-expert = { $name }，请回复专家的名字、冒号和他的思考方式。
oasis-awaiting-follow-up = { $name }，请回复你的追问。
topics-none = 这里还没有运行过专家组或工作流。
topics-heading = 这里运行过的专家组和工作流：
topics-erased = 已删除 { $count } 个话题。
topic-started = 话题 { $id } 已开始。
topic-goes-on = 继续运行。
topic-not-yet = 仍在运行，请稍后再查。
topic-unknown = 没有话题 { $id }。话题列表里有它们的 id。
topic-gone = 这次运行不在这里，或者已被删除。
topic-not-yours = 这个话题属于其他用户。
topic-question = 文字须为 1 到 { $limit } 个字符。
topic-too-long = 各轮加起来太大：一次运行最多 { $limit } 步、{ $size } MB 固定发言，很宽的计划也不能重复。请减少轮数。
topic-of-expert = 无法请 { $name } 发言。
topic-unreachable = { $cause }。
topic-no-step = 这个话题没有步骤 { $name }。请给出步骤的 id，或 1 到 { $count } 的序号。
topic-still-going = 它还在运行。请等它结束，或先停止它。
topic-not-concluded = 只有已得出结论的话题才能追问。
topic-too-many-follow-ups = 追问已达上限 { $limit } 次。请新开一个话题。
openclaw-not-granted = OpenClaw 属于管理者。管理者可以在 OPENCLAW\_ALLOWED\_USERS 中授权。
openclaw-not-set = OPENCLAW\_API\_URL 和 OPENCLAW\_SESSIONS\_FILE 都没有设置。
openclaw-unlisted = OpenClaw 没有列出会话：{ $cause }。请检查 OPENCLAW\_API\_URL 和 OPENCLAW\_API\_KEY。
remind-no-question = 请在工作流名称后面写上问题。
experts-how = 添加或修改：/oasis expert add 名字：思考方式。问题里提到你的专家，他就会出席。
expert-kept = ⭐ 已保存 { $name }。在工作流里写作 "{ $tag }#temp#1"。
expert-removed = 已移除 { $name }。
expert-gone = 你没有这位专家。/oasis experts 可以列出他们。
expert-taken = 标签 { $tag } 已被占用，请换一个。
expert-unknown = 你没有标签为 { $tag } 的自定义专家。
expert-too-many = 专家已达上限 { $limit } 位。请先移除一位。
expert-field = { $field } 须为 1 到 { $limit } 个字符。
expert-tag = 标签不能包含 # 或换行。
expert-temperature = temperature 须在 0 到 2 之间。
workflows-none = 这里还没有保存工作流。
workflows-heading = 已保存的工作流：
workflows-how = 发送 YAML 文件即可保存，或输入 /oasis make 加上它要做的事。输入 /oasis run、名称和问题即可运行。
workflow-saved = 已保存 **{ $name }**。
workflow-replaced = 已保存 **{ $name }**，替换了原来的版本。
workflow-not-saved = ⚠️ { $name } 没有保存。
workflow-not-drafted = 模型没有写出可用的草稿。请换个说法，或换一个模型。
workflow-deleted = 已删除 { $name }。
workflow-gone = 这个工作流已不存在。/oasis list 可以列出现有的。
workflow-name = 工作流要用 1 到 { $limit } 个字符的名称，不能用路径。
workflow-unknown = 你没有保存过工作流 { $name }。请先保存。
workflow-misspelt = 你没有保存过工作流 { $name }。是不是 { $meant }？
workflow-too-many = 工作流已达上限 { $limit } 个。请先删除一个。
workflow-unreadable = 无法读取 { $path }
workflow-valid = 文件有效。步骤：{ $steps }。专家：{ $experts }。

## Faults in a workflow

workflow-line = 第 { $line } 行：
workflow-step = 步骤 { $name }：
workflow-too-large = 工作流最大 { $limit } MB，别名展开后也不能远超此数。请拆分。
workflow-too-deep = 这里未闭合的括号太多。请补上。
workflow-yaml = { $cause }。请写成 key: value，用空格缩进，含 # 或 : 的文字加引号。
workflow-no-plan = 缺少键 "plan"，它用来列出步骤。
workflow-empty = "plan" 里没有步骤。请添加。
workflow-wants-list = "{ $key }" 须为列表，每项前加短横线。
workflow-wants-text = "{ $key }" 须为文字。请加引号。
workflow-wants-switch = "{ $key }" 须为 true 或 false。
workflow-wants-number = "{ $key }" 须为 { $least } 到 { $most } 的整数。
workflow-lacks = "{ $parent }" 缺少键 "{ $key }"。请补上。
workflow-misspelt-key = 不认识 "{ $key }"。是不是 "{ $meant }"？
workflow-key-twice = "{ $key }" 出现了两次。请只留一个。
workflow-too-many-steps = 一个计划最多 { $limit } 步，每步最多 { $group } 位专家。请拆分。
workflow-no-kind = 类型不明（{ $found }）。请使用以下键之一：{ $kinds }。
workflow-empty-parallel = "parallel" 是空的。请列出专家，每个都加引号。
workflow-no-name = 专家没有名字。以 # 开头的名字要加引号。
workflow-no-pool = 没有任何步骤指定专家，"all\_experts" 无人可叫。请在 "expert" 或 "parallel" 步骤中指定。
workflow-stranger = "{ $name }" 不是这个计划里的专家。请写完整的名字，例如 "{ $name }#temp#1"。
workflow-long-name = 专家的会话名须为 1 到 { $limit } 字节。
workflow-url = "api\_url" 须为以 http 或 https 开头的地址。
workflow-no-url = 专家 "{ $name }" 缺少键 "api\_url"，也没有名为 "{ $tag }" 的服务商。请补上其中之一。
workflow-no-openclaw = 专家 "{ $name }" 缺少键 "api\_url"，也没有设置 OPENCLAW\_API\_URL。请补上其中之一。
workflow-header = "headers" 须把至多 50 个普通名称（Host 和正文长度除外）映射到单行的值，"api\_key" 也须为单行。
workflow-no-id = 步骤 { $number } 没有 "id"。只要有步骤带 id 或连线，每一步都要有自己的 id。
workflow-id-twice = id "{ $id }" 与步骤 { $first } 重复。每一步要有自己的 id。
workflow-cycle = 这些步骤循环等待：{ $names }。请去掉一个依赖，或改用条件连线。
workflow-no-start = 步骤 "{ $id }" 永远不会开始，因为只有循环指向它。请从循环之外的步骤连一条线过来。
workflow-meant = 是不是 "{ $meant }"？
workflow-unknown-dependency = 步骤 "{ $step }" 依赖了不存在的 "{ $id }"。请写某一步的 id。
workflow-unknown-source = 连线的起点 "{ $id }" 不存在。请写某一步的 id。
workflow-unknown-target = 连线的终点 "{ $id }" 不存在。请写某一步的 id 或 \_\_end\_\_。
workflow-edge = 连线要写成 \[from, to\]，或包含 "source" 和 "target"。
workflow-selector = "{ $id }" 须为 "expert" 步骤，"choices" 须把数字映射到 id。
workflow-count = 条件 "{ $condition }" 的冒号后须为整数。

## Workflows in the API and the command line

api-other-user = user\_id 指向其他用户。只有 CARAVAN\_API\_KEY 和 INTERNAL\_TOKEN 可以这样做。
api-seconds = { $key } 须为大于 0 的秒数。
api-no-workflow = 请提供 schedule\_yaml，或在 schedule\_file 中给出已保存工作流的名称。
api-callback-url = callback\_url 须为以 http 或 https 开头的地址。
api-has-gate = 这个工作流包含 approve 步骤，补全请求无法等待；请用 POST /topics 启动
cli-oasis = 检查和运行工作流，管理话题
cli-oasis-check = 检查工作流文件，显示步骤和预计费用
cli-oasis-run = 就一个问题运行工作流文件或已保存的工作流，并输出结论
cli-oasis-rounds = 带 repeat 的计划运行几轮
cli-oasis-early = 专家达成一致即结束讨论
cli-oasis-list = 列出管理者的话题
cli-oasis-show = 显示话题的步骤、发言和结论
cli-oasis-cancel = 停止话题
cli-oasis-approve = 批准话题正在等待的步骤
cli-oasis-retry = 从话题中断处继续
cli-oasis-skip = 跳过话题中失败的步骤并继续
cli-oasis-rerun = 重做某一步及其后续
cli-oasis-followup = 向已有结论的话题追问
cli-oasis-mend = 继续：caravan oasis retry { $id }。跳过失败的步骤：caravan oasis skip { $id }。
cli-oasis-decide = 它在等待答复：caravan oasis approve { $id }，或 caravan oasis cancel { $id }。
oasis-unheard = ⚠️ 你最后的补充来得太晚，没有步骤读到。重做某一步即可生效。
workflow-two-sessions = "{ $name }" 已经对应另一个 OpenClaw 会话。请给这个会话另起一个名字。
gateway-lost = 网关已退出。重新启动它，或运行 caravan oasis retry，即可继续未完成的工作。

# Teams

approval-permission = 🔐 { $name } 的团队成员 { $agent } 请求执行：
button-templates = 模板
button-teams = 我的团队
button-board = 看板
button-refresh = 刷新
button-deploy = 部署
button-draft = ✍️ 描述一个
button-use = 在这里使用
button-bind = 让它接收所有消息
button-archive = 归档
button-unarchive = 取消归档
button-delete-all = 连同成员一起删除
button-keep-agents = 删除，但保留成员
team-awaiting-description = { $name }，请回复这个团队要做什么。
team-list = 这里有 { $count } 个团队。
team-used = 现在 /team 加目标会交给 { $name }，@ 加名字会交给那位成员。
team-bound = 现在这里的每条消息都会交给 { $name }。用 /team unbind 取消。
team-unbound = 这个聊天现在没有专属团队了。
team-archived = { $name } 已归档。可在 /team list 中恢复。
team-ask-delete = 删除 { $name } 及其看板、规则和简报吗？未合并的分支会保留。
team-deleted = { $name } 已删除。
team-changed = 已修改。
team-rule-added = 已为 { $name } 添加规则：{ $rules }
team-set-how = /team 后面写目标，或：new、templates、list、show、board、use、bind、unbind、hire、fire、archive、delete、set。修改设置请写 /team set 键: 值。可用的键：{ $team }。修改成员时，先写 @ 和名字，再写：{ $member }。
team-budget = 已花费 { $spent } 美元，预算 { $budget } 美元。
team-repo = 仓库：{ $path }，分支 { $branch }。
team-amount = 金额必须是不小于 0 的数字。
team-field = { $field } 的长度须为 { $least } 到 { $most } 个字符。
team-one-of = “{ $name }”不在可选范围内：{ $known }。
team-name-taken = 名字“{ $name }”已被占用。请换一个。
team-too-many = 最多只能有 { $limit } 个团队。请先删除一个。
team-too-many-agents = 每个团队最多 { $limit } 名成员，总共最多 { $all } 名。请先移除一些。
team-no-member = { $team } 没有成员“{ $name }”。现有成员：{ $known }。
team-no-agent = 没有成员 { $id }。GET /api/agents 可列出全部成员。
team-unknown = 没有团队“{ $name }”。可用 /team list 或 caravan team discover 查看。
team-gone = 那个团队已被删除。
team-at-work = { $name } 正在处理目标。请等它结束，或先停止。
team-cannot-work = { $name } 已归档或没有成员。请先恢复它，或用 /team hire 添加成员。
team-budget-spent = { $name } 的预算已用完。请用 /team set budget 或 caravan cost budget 提高预算后重试。
team-native-instead = 改由 Caravan 自己的智能体担任。
team-handover = 交付
team-own-part = 按你的职责完成你的部分
team-resolve = 解决合并冲突
team-ask-plan = { $name } 提交了计划。可以执行吗？
team-ask-risk = 交给 { $name } 的这个任务可能难以撤销。可以执行吗？
team-ask-merge = 要合并这些改动吗？
team-merged = 已合并到 { $branch }。
team-merged-aside = 因为 { $base } 正被检出，不会改动它，已合并到 { $branch }。取用方法：git merge { $branch }
team-unmerged = 未合并的改动保留在：{ $branches }。
team-git-trouble = ⚠️ { $branch } 保持原样：{ $cause }
team-files-left = 这些文件在 { $path }：{ $names }
task-unknown = { $team } 没有任务 { $id }。可用 caravan task list 查看编号。
task-too-many = 一个看板最多 { $limit } 个任务。请另建团队。
task-cycle = { $id } 和 { $other } 会互相等待。请去掉这个依赖。
task-locked = 任务 { $id } 在 { $name } 手上。管理者或组长可用 --force 接手。
task-blocked = 任务 { $id } 在等待 { $others }。请先完成它们。
task-completed = 任务 { $id } 已完成。要重做，请先设为 pending。
task-plan-first = { $name } 的计划获批之前不能工作。最新的计划是 { $plan }。
task-declined = 已被拒绝或取消。
task-given-back = { $name } 已停止，交回了任务：{ $id }。
task-endless = 它一直在分派工作，没有给出答案。
task-plan-rejected = 它的计划被否决了。
task-by-hand = { $name } 已在看板上将它标为完成。
task-needs-failed = 它依赖的任务失败了。
task-owner-gone = 负责的成员已离开团队。
inbox-full = { $name } 的收件箱已有 { $limit } 条未读消息。请先让它读取。
inbox-no-request = 没有待处理的请求 { $id }。可用 caravan inbox log 查看编号。
snapshot-unknown = 没有快照 { $id }。可用 caravan team snapshots 查看。
snapshot-too-many = 每个团队最多保留 { $limit } 个快照。请用 caravan team snapshot-delete 删除一个。
template-categories = 工程, 研究, 商业, 营销, 写作, 学习, 财务, 生活
template-intro = 选择一类团队，或用 /team templates 加关键词搜索，或写 /team new 加上它要做的事。
template-deliverable = 交付物：{ $text }
template-none = 没有符合“{ $query }”的模板。写 /team new 加上团队要做的事，即可起草一个。
template-more = 还有 { $count } 个。加一个关键词可缩小范围。
template-unknown = 没有模板“{ $name }”。可用 /team templates 或 caravan template list 查看。
template-no-agent = 没有哪个模板含有成员“{ $name }”。可用 /team templates 查看。
template-faulty = 模板 { $name } 无法使用。
template-too-large = 模板最大 { $limit } MB。
template-toml = 这不是有效的 TOML 模板：{ $cause }。
template-no-leader = 模板需要带 name 的 template.leader 表。
template-too-many = 模板最多 { $agents } 名成员、{ $tasks } 个任务。
template-name = “{ $name }”不能作为名字。请用 1 到 { $limit } 个字母、数字、空格、点或短横线。
template-command = “{ $name }”的命令为空，或有引号未闭合。
template-owner = 任务“{ $subject }”提到的“{ $name }”不是成员，或没有更早的任务。
template-no-personas = { $path } 里没有模板，也没有 Markdown 角色文件。
program-missing = 找不到程序 { $name }。请安装它，或写出完整路径。
runtime-not-granted = 程序和仓库归管理者所有，可由管理者用 CARAVAN_RUNTIME_USERS 授权。
runtime-no-openclaw = 尚未配置 OpenClaw。请设置 OPENCLAW_API_URL 和 OPENCLAW_API_KEY。
runtime-openclaw-offline = OpenClaw 在 { $place } 没有响应。请启动它，或换一种运行方式。
runtime-own-team = 成员的程序只能在运行期间，以自己的名义使用本团队的看板、收件箱和计划。
runtime-failed = 它的程序失败了：{ $cause }
runtime-silent = 它 { $seconds } 秒没有任何动静。
runtime-exit = 它以状态码 { $code } 退出。
runtime-died = 它被终止了。
runtime-stopped = 它提前停止了：{ $reason }。
runtime-no-acp = 它没有按 Agent Client Protocol 作答就退出了。
runtime-cut-off = 它被重启打断，可能已产生影响，因此不会自动重跑。
runtime-said-nothing = 它已完成，但没有输出。
git-no-repo = { $path } 不是 git 仓库的完整路径，或仓库不在有提交的分支上。请切换到某个分支，或不用工作树。
git-other-repo = { $name } 在 { $path } 工作。请在那里运行，或换一个团队。
git-no-branch = 没有分支 { $branch }。
git-no-worktree = { $name } 没有工作树。可用 caravan workspace list 查看。
git-off-branch = { $path } 已不在分支 { $branch } 上。请先切换回去。
git-unresolved = { $file } 里还有冲突标记。
git-checked-out = { $branch } 正被检出，因此不会改动。请先切换到别的分支。
git-conflict = { $branch } 在 { $files } 有冲突，因此没有合并。请让它的成员去解决。
cli-launch = 从模板部署团队，并交给它一个目标
cli-spawn = 把一个程序加入团队，并交给它一个任务
cli-team = 创建、运行、查看、快照和删除团队
cli-task = 管理团队的任务
cli-inbox = 收发团队消息
cli-board = 查看、跟踪团队看板，或提供看板接口
cli-workspace = 列出、提交、合并和清理 git 工作树
cli-plan = 提交、批准和否决计划
cli-lifecycle = 通知成员的关停、空闲或退出
cli-template = 列出、查看和导入团队模板
cli-template-import = 导入 ClawTeam TOML，或一个 Markdown 角色文件夹
cli-config = 查看和设置 launch 与 spawn 的默认值
cli-team-run = 交给团队一个目标，并等待结果
cli-team-answer = 回答目标正在等待的问题
cli-skip-permissions = 让程序不经询问直接行动
cli-wait = 等待结果（没有网关时总是如此）
cli-team-works = { $name } 正在工作。
cli-team-decide = 回答方法：caravan team answer { $name } yes 或 no
cli-team-mend = 从这里继续：caravan team resume { $name }
cli-needs-force = 这会删除 { $name } 及其成员和看板。确认请加 --force。
cli-wait-unfinished = 还有任务没有完成。
cli-exec-failed = 命令失败，或超过了 { $seconds } 秒。
cli-no-windows = { $name } 没有成员在 tmux 中工作，或者这里不是终端。
cli-board-served = 看板在 { $url }，请用 CARAVAN_API_KEY 作为 bearer。
cli-no-goal = 没有给出目标，所以尚未开始。给出目标：caravan team run { $name } 目标
git-has-worktree = { $name } 有一个用这个名字的工作树。请先运行 caravan workspace cleanup。
cli-team-spawn-team = 创建团队和组长
cli-team-discover = 列出团队
cli-team-status = 查看团队成员
cli-team-cleanup = 删除团队及其成员
cli-team-request-join = 申请加入，答复会发到该名字的收件箱
cli-team-approve-join = 同意加入申请
cli-team-reject-join = 拒绝加入申请
cli-team-snapshot = 保存团队现状（不含分支）
cli-team-snapshots = 列出团队的快照
cli-team-restore = 恢复到某个快照
cli-team-snapshot-delete = 删除快照
cli-team-stop = 停止团队的目标
cli-team-resume = 从中断处继续最近的目标
cli-task-create = 添加任务
cli-task-get = 查看任务及其结果
cli-task-update = 修改任务；设为 in_progress 即认领
cli-task-list = 列出任务
cli-task-stats = 按状态统计任务
cli-task-wait = 等待所有任务完成
cli-inbox-send = 给一位成员发消息
cli-inbox-broadcast = 给其他所有成员发消息
cli-inbox-receive = 取出收件箱里最早的消息
cli-inbox-peek = 查看收件箱，不取出
cli-inbox-log = 查看团队的消息记录
cli-inbox-watch = 持续接收消息，并为每条运行命令
cli-board-show = 查看团队看板
cli-board-overview = 列出团队
cli-board-live = 看板变化时刷新显示
cli-board-attach = 并排查看团队的 tmux 窗口
cli-board-serve = 在指定端口提供看板接口
cli-workspace-list = 列出工作树
cli-workspace-status = 查看未合并的改动
cli-workspace-checkpoint = 提交改动
cli-workspace-merge = 合并成员的分支并清理
cli-workspace-cleanup = 删除工作树，保留未合并的分支
cli-cost-report = 记入团队的花费
cli-cost-show = 查看团队的花费
cli-cost-budget = 设置团队预算，0 表示不限

## The canvas

about-canvas = 打开画布：工作流、团队和运行记录
button-canvas = 画布
button-open-canvas = 打开画布
button-qr = 二维码
button-devices = 已登录的设备
button-sign-out = 退出 { $number }
button-sign-out-all = 全部退出
canvas-link = 此链接可登录一次，{ $minutes } 分钟内有效。请勿转发。
canvas-local = 它只能在运行 Caravan 的电脑或其所在网络中打开。
canvas-in-private = 画布链接会直接登录，所以我不会发在群里。请私聊我发送 /canvas。
canvas-sent-privately = 链接已私聊发给你。
canvas-guest = 画布仅供管理者单独准入的人使用。请向管理者索要邀请。
canvas-unbuilt = 此 Caravan 构建不含画布。请安装 Node.js 26 或更高版本（含 npm），不要设置 CARAVAN\_CANVAS，然后重新构建 Caravan。
canvas-no-index = { $path } 中没有 index.html。请在该处构建画布，或取消 CARAVAN\_CANVAS\_DIR。
canvas-not-served = 画布服务未运行。请启动 Caravan，并确保 PORT\_AGENT 的端口未被占用。
canvas-no-secret = 系统未能提供随机数：{ $cause }
devices-heading = **已登录画布的设备**
devices-none = 没有设备登录画布。
devices-line = { $device }，自 { $day } 起
device-unknown = 未知设备
sign-in-code = 此链接已被使用，或已超过 { $minutes } 分钟。请在聊天中发送 /canvas 获取新链接。
sign-in-app = Telegram 提供的身份凭据已过期，或并非来自此 Caravan 的机器人。请关闭小程序，再从 /canvas 重新打开。
sign-in-password = 用户名或密码错误。可在聊天中发送 /canvas 获取链接，或请管理者用 caravan add-user 重设。
sign-in-how = 请提供 code、init\_data，或 name 和 password。
sign-in-ended = 此次登录已失效。请在聊天中发送 /canvas 获取新链接。
sign-in-unknown = 没有这条登录记录。GET /api/sign-ins 可列出你的登录。
sign-in-by-key = 个人密钥或密码不能管理登录。请先登录，再使用所得的令牌。
api-host = 画布不响应此主机名。请使用 /canvas 给出的地址，或将该名称加入 CARAVAN\_HOSTS。
api-origin = 此请求来自其他网站的页面，且未携带密钥。
api-too-many-refusals = 来自你的地址的错误密钥或密码过多。请等待一分钟。
api-public-key = 此地址只接受密钥或登录令牌，不接受密码。可用 POST /api/sign-in 以密码换取令牌。
cli-canvas = 输出一个让管理者登录画布的链接

## The canvas's routes

api-too-many-listeners = 已有 { $limit } 个窗口在接收更新。请关闭一个。
session-busy = 这个对话正在回答中。请先停止。
file-failed = 无法使用“{ $name }”：{ $cause }
run-no-step = 这次运行没有可显示的步骤 { $id }。
run-only-stop = 这类运行只能停止。
people-not-invited = { $name } 是管理者或在允许名单中。请在设置中移除。
provider-key-unfit = 密钥须为 1 到 { $limit } 个 ASCII 字符，且不含空格。
graph-too-large = 一张图最多有 { $limit } 个位置，每个 id 最长 { $length } 字节。
workflow-key-moved = 已遮盖的密钥只能作为密钥，并配合保存时的地址使用。请重新输入密钥。
workflow-key-unmaskable = 这个密钥的写法无法遮盖。请把密钥写在一行并加上引号，再保存工作流。

## The tunnel

button-tunnel-start = 🌐 开启隧道
button-tunnel-stop = 关闭隧道
tunnel-offer = 要随时随地使用，请开启隧道。这会通过 Cloudflare 把登录页放到互联网上，Cloudflare 能看到经过的内容。
tunnel-ask = 要随时随地使用，请让管理者开启隧道。
tunnel-off = 隧道已关闭。
tunnel-starting = 正在开启隧道，可能需要一分钟。
tunnel-up = 隧道已开启：{ $url }
tunnel-failed = 隧道未能开启。
tunnel-retrying = 隧道已断开，正在重新开启。
tunnel-moved = 隧道已重启，地址已更换。之前的链接不再有效。
tunnel-missing = 未安装 { $program }。可用“brew install cloudflared”或“winget install Cloudflare.cloudflared”安装，或从 https://github.com/cloudflare/cloudflared/releases 下载。若不在 PATH 中，请用 CLOUDFLARED 指定。
tunnel-ended = cloudflared 已退出。
tunnel-unready = cloudflared 无法连接 Cloudflare。它需要能通过 UDP 或 TCP 访问 7844 端口。
tunnel-said = 它的输出：{ $words }
tunnel-no-port = 无法打开其端口（{ $cause }）。请将 PORT\_TUNNEL 设为空闲端口。
api-tunnel-closed = 管理者已关闭此地址。
bark-missing = 已设置 PORT\_BARK，但 PATH 中没有 bark-server，因此不会运行。请从 https://github.com/Finb/bark-server/releases 下载，或取消 PORT\_BARK。
bark-ended = bark-server 已退出，正在重新启动。{ $words }
config-domain = 必须是主机名（如 caravan.example.com），或不带路径的 https 地址
config-needs-domain = { $setting } 需要固定的公网地址。请设置 PUBLIC\_DOMAIN，或取消该设置。
cli-canvas-team = 链接指向此团队的看板
cli-tunnel = 通过 Cloudflare 让画布可随处访问
cli-tunnel-start = 开启隧道并输出其地址
cli-tunnel-stop = 关闭隧道
cli-tunnel-status = 显示隧道是否开启及其地址
