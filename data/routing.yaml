# How a message gets its class. Each phrase that it holds adds its weight to a class, and twice that near either end of
# the message. Where phrases overlap, the longest counts. The best class wins if it reaches 6; otherwise it is chat.
# Letter case, spaces and apostrophes are ignored. `0` is any number, `^` the start of the message, and `*` the rest of
# a word.
classes:
  chat:
    6: >-
      remind me|set a reminder|set an alarm|set a timer|dress code|zip code|area code|postal code|promo code|
      discount code|qr code|morse code|country code|verification code|monty python|ball python|pet python|提醒我|
      验证码|二维码|邮政编码|股票代码|定个闹钟|
    3: >-
      weather|recommend*|good morning|good night|how are you|capital of|what time is|recipe|for dinner|for lunch|
      should i wear|should i watch|should i eat|any tips|is it safe|is it normal|is it ok|who won|who is|who was|
      who wrote|who invented|how do you say|how do you pronounce|snake*|coffee|my cat|my dog|joke|stain*|fridge|
      symptom*|bored|tired|天气|推荐|早上好|晚安|早安|在吗|吃什么|吃啥|好吃|好玩|好看的|首都|是谁|谁写的|怎么读|
      笑话|正常吗|能吃吗|冰箱|无聊|好累|睡不着|哈哈|谢谢|感冒|我家猫|我家狗|
    1: >-
      ^hi|^hey|^hello|thanks|thank you|lol|haha|today|tonight|tomorrow|movie*|song|where is|when is|when does|
      whats a good|how long does|how long can|今天|明天|今晚|电影|哪里|几点|什么时候|有啥|是什么意思|
  writing:
    6: >-
      translat*|proofread*|paraphras*|rephras*|reword*|summari*|summary|tldr|tl;dr|polish this|polish my|poem*|
      haiku*|sonnet|limerick|lyrics|essay|cover letter|eulogy|obituary|slogan*|tagline*|caption*|blurb|
      press release|product description|short story|bedtime story|fanfic*|wedding toast|best man|maid of honor|
      maid of honour|vows|screenplay|monologue|make this sound|make it sound|sound more|sound less|fix my grammar|
      fix the grammar|check my grammar|thank you note|thank-you note|blog post|linkedin post|personal statement|
      recommendation letter|letter of recommendation|more formal|more polite|more professional|more concise|
      passive aggressive|plain english|翻译|翻成|译成|润色|改写|扩写|缩写成|续写|仿写|文案|作文|演讲稿|发言稿|致辞|
      祝酒词|主持词|悼词|祝福语|对联|春联|歌词|藏头诗|首诗|七言|五言|绝句|现代诗|散文|情书|检讨|请假条|辞职信|
      道歉信|感谢信|推荐信|求职信|邀请函|周报|日报|年终总结|述职|读后感|观后感|广告语|宣传语|新闻稿|摘要|错别字|
      病句|措辞|自我介绍|一封|一篇|会议纪要|口播|睡前故事|概括|
    3: >-
      rewrit*|draft*|compose|story|speech|toast|letter|email|e-mail|bio|tweet*|newsletter|article|paragraph*|
      headline*|announcement|invitation|apology|condolence*|rhym*|verse*|chapter|novel|dialogue|tone|shorten|
      condense|tighten|punchier|punchy|catchy|heartfelt|wording|grammar|typos|resume|cv|copy for|ad copy|listing|
      abstract|politely|polite|in spanish|in french|in german|in japanese|in chinese|in english|into english|
      into spanish|into french|into german|into japanese|into chinese|to english|to spanish|to french|to german|
      to japanese|0 words|0-word|0 word|sentences|bullet points|bullets|reply to|respond to|what to say|
      what should i write|write me|write a|write an|write something|help me write|help me word|a message|a note|
      a text|a review|a post|intro for|outline|narrat*|rap|card|in the style of|opening line*|names for|sum up|
      sum this|gist|key points|boil this|写一篇|写一首|写一段|写一封|写几句|写篇|写首|写段|写封|写点|写一条|写条|
      写一份|写份|起草|拟一|拟个|编个|编一个|故事|小说|邮件|通知|公告|标题|朋友圈|小红书|公众号|语气|委婉|客气|
      正式|得体|文艺|文采|押韵|通顺|口语化|书面|精简|简洁|总结|提炼|要点|0字|字左右|字以内|百字|几句话|这段话|
      这句话|回复|怎么回|简历|好评|差评|台词|剧本|开场白|大纲|文言文|白话|英文|日语|祝福|寄语|评语|话术|起个名|
      取个名|简介|倡议书|申请书|启事|稿子|风格|口吻|诗|
    2: >-
      write|need a|make this|turn this|edit|shorter|funny|warm|friendly|professional|casual|instagram|linkedin|
      wedding|birthday|lines|describe|description|scene|character|version|post|message|帮我写|写个|写一个|改得|
      改成|改改|改一下|幽默|走心|感人|开头|结尾|一段|几句|介绍|描写|生日|婚礼|
  reasoning:
    6: >-
      prove|proof that|probability|odds that|odds of|expected value|expected number|integral of|derivative of|
      eigenvalue*|theorem|riddle|puzzle|brain teaser|brainteaser|pros and cons|trade-off*|tradeoff*|trade off*|
      break even|break-even|breakeven|fermi|solve for|how many ways|step by step|show your work*|show the steps|
      knights and knaves|always lie*|paradox|fallacy|syllogism|counterexample|game theory|nash|bayes*|compound*|
      think through|think it through|reason through|back of the envelope|order of magnitude|false positive*|
      monty hall|by induction|irrational|divisible|statistically|证明|求证|概率|期望值|数学期望|求导|导数|不定积分|
      定积分|极限|特征值|方程|不等式|数列|定理|推理|推导|逻辑题|智力题|谜题|利弊|权衡|估算|估一下|多少种|几种|划算|
      回本|盈亏|真话|假话|说谎|鸡兔同笼|悖论|博弈|复利|等额本|提前还|排列组合|整除|余数|求解|三角形|最大值|最小值|
      一步步|一步一步|贝叶斯|
    3: >-
      solve|calculate|estimat*|equation*|work out|figure out|analy*|compare|weigh|optimal|maximi*|minimi*|
      constraint*|logic|logical*|deduce|prime|primes|integer*|remainder|triangle|radius|matrix|converge*|sequence|
      percent*|interest rate|mortgage|invest*|cheaper|better off|worth it|which is better|which option|
      makes more sense|should i take|decide between|torn between|help me decide|how many|what fraction|chance*|
      dice|coin|coins|average|ratio|revenue|profit|margin|churn|salary|equity|assum*|hypothes*|causal*|correlat*|
      argument|flaw*|valid|implications|strategy|scenario*|suppose|at least|at most|exactly|minimum|maximum|fewest|
      smallest|largest|schedule|allocate|budget|mph|km/h|per hour|liar*|truth|reasoning|justify|what would happen|
      why does|consequences|evaluate|ballpark|sample size|p-value|a/b test|fairly|math|maths|计算|算一下|算算|
      帮我算|怎么算|分析|比较|对比|选哪个|怎么选|该选|纠结|取舍|最优|最少|至少|最多|最短|假设|已知|面积|体积|半径|
      质数|素数|整数|矩阵|收敛|利率|房贷|贷款|收益|利润|成本|年化|年薪|月供|投资|预算|平均|骰子|硬币|逻辑|论证|
      因果|相关性|策略|方案|怎么安排|如何安排|怎么分|分配|排班|相遇|每小时|速度|甲|乙|丙|合理|评估|推算|估计|漏洞|
      反例|多少个|多少人|几次|数学|这道题|思路|理由|后果|0%|offer|
    1: >-
      if|each|total|how much|how long|versus|vs|option*|cost*|rent|per|risk*|plan|twice|rate|either|given|must|
      cant|only|why|should i|which|years|month|如果|每个|每人|一共|总共|多少|还是|为什么|风险|规划|计划|其中|只有|
      必须|不能|分别|万|倍|求|影响|哪个|
  coding:
    6: >-
      javascript|typescript|golang|kotlin|c++|c#|php|sql|mysql|postgres*|sqlite|mongodb|redis|regex*|
      regular expression|docker*|kubernetes|kubectl|k0s|nginx|git|github|gitlab|npm|pnpm|pip|webpack|vite|django|
      fastapi|numpy|pytorch|tensorflow|dataframe|css|html|json|yaml|toml|xml|graphql|bash|zsh|powershell|linux|
      ubuntu|ssh|sudo|chmod|grep|awk|sed|cron*|systemd|terraform|ansible|makefile|cmake|gradle|maven|vim|neovim|
      vscode|vs code|xcode|stack trace|stacktrace|traceback|segfault|segmentation fault|typeerror|nullpointer*|
      syntaxerror|keyerror|valueerror|undefined is not|compiler|refactor*|debug*|unit test*|pytest|jest|async|
      await|mutex|goroutine*|borrow checker|useeffect|usestate|node.js|nodejs|next.js|nextjs|vue*|jquery|tailwind|
      spring boot|springboot|cors|oauth|jwt|localhost|leetcode|linked list|binary tree|binary search|
      time complexity|big o|merge conflict*|pull request|rebase|this code|my code|source code|code review|
      memory leak|race condition|command line|one-liner|vba|vlookup|ffmpeg|curl|websocket*|tcp|kafka|eslint|
      flexbox|haskell|lua|matlab|arduino|a function that|a function to|flutter|swiftui|dotnet|console.log|printf|
      println|stdout|代码|编程|正则|报错|编译|数据库|爬虫|前端|后端|递归|链表|二叉树|哈希|时间复杂度|单元测试|重构|
      调试|线程|协程|死锁|内存泄漏|指针|闭包|装饰器|泛型|命令行|环境变量|小程序|跨域|微服务|源码|数组|字符串|
      动态规划|快排|主键|虚拟环境|配置文件|堆栈|中间件|
    3: >-
      python|java|rust|ruby|swift|react|angular|flask|pandas|node|cargo|code|coding|script|function|api|endpoint|
      database|query|server|deploy*|compil*|bug|error|exception|array*|string|variable*|loop|recursi*|algorithm*|
      pointer*|struct|enum|boolean|null|undefined|import|def|const|select|commit*|branch|repo|repository|terminal|
      shell|cli|config*|parse*|parser|csv|http*|url|frontend|backend|framework|dependenc*|thread*|container*|aws|
      lambda|schema|migration*|index|div|component|callback|dict|tuple|syntax|runtime|implement*|programming|excel|
      formula|port|directory|folder|cache|hash*|in go|in c|.py|.js|.ts|.sh|.env|ci|build fails|permission denied|
      timeout|return|returns|stack|heap|cpu|ide|sdk|dns|ssl|脚本|函数|接口|程序|算法|变量|循环|部署|服务器|容器|
      镜像|分支|提交|仓库|依赖|框架|组件|索引|字段|查询|缓存|并发|异步|异常|端口|进程|终端|命令|配置|日志|语法|
      遍历|排序|去重|解析|文件夹|目录|批量|实现|调用|返回|参数|对象|继承|内存|打包|请求|渲染|页面|go语言|c语言|
      跑不起来|事务|居中|
    1: >-
      file|files|class|method|list|table|column*|row|rows|install*|app|test*|output|input|sort*|run|fails|crash*|
      log|logs|文件|表|列|安装|运行|输出|输入|项目|开发|测试|模块|
# A short message that holds one of these stays with the model that answered the one before it.
follow_up: >-
  ^and|^but|^now|^also|^then|^why?|^why not|^why is that|^how so|^what about|^how about|^what if|^more|^no,|
  ^yes|^yeah|^ok do|^ok now|^again|^another|^same|^add|^remove|^change|^use|^without|^instead|^actually|^still|
  ^that|^it|^explain|^expand|^elaborate|^simplify|make it|make that|make them|shorter|longer|simpler|continue|
  go on|keep going|try again|one more|another one|do it|do that|fix it|fix that|explain that|explain it|redo|
  more detail*|an example|are you sure|thats wrong|doesnt work|didnt work|same error|the first one|
  the second one|the last one|too long|too short|too formal|translate it|translate that|instead|step 0|line 0|
  ^再|^那|^还有|^还是|^然后|^接着|^换|^加|^去掉|^不对|^不是|^不行|^为什么?|^为啥|^改|^把它|^这个|^太|^能再|
  ^能不能再|^可以再|继续|短一点|短点|短一些|长一点|简单点|简单一点|详细点|详细一点|具体点|展开|举个例子|换一个|
  换个|重写|重来|再来|你确定|刚才|上面|第一个|第二个|第0步|第0行|还是报错|一点|一些|
