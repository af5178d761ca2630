# How `/oasis` reads a question, with no model call. A Latin cue is a whole word, or a word's start if it ends in `*`.

# The first always sits. The rest fill the seats that no cue has taken.
usual: [critical, synthesis, creative, data]

cues:
  creative: idea* name naming slogan* brand* logo story poem design* campaign* theme* gift* 创意 点子 起名 名字 口号 品牌 故事 设计 文案 礼物
  data: data evidence statistic* metric* survey* forecast* experiment* study studies benchmark* 数据 证据 统计 指标 调研 预测 实验
  economist: econom* inflation market* tariff* tax taxes interest invest* stock stocks mortgage* wage* subsid* recession price* pricing 经济 通胀 市场 关税 税 利率 投资 股票 房贷 房价 工资 补贴 定价 涨价
  lawyer: legal* illegal law laws lawsuit* sue contract* licen* permit permits liabil* copyright* patent* trademark* gdpr privacy complian* lease* landlord* tenant* visa divorce* 法律 合法 违法 起诉 合同 协议 许可 执照 版权 专利 商标 隐私 合规 房东 签证 离婚
  cost_controller: cost* budget* afford* expens* cheap* spend* saving* rent hire hiring debt* 成本 预算 开支 费用 省钱 便宜 租金 招人 负债 划算
  revenue_planner: revenue* sales sell* profit* monetis* monetiz* subscription* price* pricing income charge customers 收入 营收 销售 销量 利润 变现 订阅 定价 涨价 收费 赚钱
  entrepreneur: startup* start-up* founder* cofounder* launch* business* mvp funding fundrais* venture* franchise* pivot* 创业 融资 生意 开店 上线 加盟 商业模式 副业
  common_person: family kid kids child* parent* neighbo* friend* wedding* holiday* pet pets everyday 家人 孩子 父母 邻居 朋友 婚礼 旅行 宠物 生活

# A question that starts with one of `asks`, after any of `courtesies`, wants a piece of work, unless it holds one of `doubts`.
courtesies: please pls kindly can could would will you help me us to i we need want let's lets 请 麻烦 你 你们 帮我 帮忙 帮我们 给我 替我 为我 能不能 可以 能 我要 我想
asks: write draft create design build compose produce prepare generate outline rewrite translate summarise summarize list plan develop draw 写 起草 撰写 草拟 拟一 制定 设计 生成 翻译 总结 做一 做个 做份 列一 列出 编写 改写 策划 整理
doubts: or should whether worth versus vs 还是 是否 该不该 要不要 值得 好不好 有没有 怎么样 会不会
