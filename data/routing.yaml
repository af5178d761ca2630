# How a message gets its class. Each phrase that it holds adds its weight to a class, and twice that near either end of
# the message. Where phrases overlap, the longest counts. The best class wins if it reaches 6; otherwise it is chat.
# Letter case, spaces and apostrophes are ignored. `0` is any number, `^` the start of the message, and `*` the rest of
# a word.
classes:
  chat:
    6: >-
      remind me|set a reminder|set an alarm|set a timer|dress code|zip code|area code|postal code|promo code|
      discount code|qr code|morse code|country code|verification code|monty python|ball python|pet python|
      proof of address|proof of purchase|code of the|cheat code|tracking number|wake me|jigsaw puzzle|rust off|
      rust stain*|rust spot*|taylor swift|bug bite*|bed bug*|bug spray|giant panda*|red panda*|tell me a joke|提醒我|
      二维码|邮政编码|股票代码|定个闹钟|取件码|付款码|乘车码|开证明|证明怎么开|证明去哪|收入证明|在职证明|居住证明|
      记录证明|叫我起床|蟒蛇|方程式赛车|
    3: >-
      weather|recommend*|good morning|good night|how are you|capital of|what time is|recipe|for dinner|for lunch|
      should i wear|should i watch|should i eat|any tips|is it safe|is it normal|is it ok|who won|who is|who was|
      who wrote|who invented|how do you say|how do you pronounce|snake*|coffee|my cat|my dog|joke|stain*|symptom*|bored|
      tired|how was your|hows your|whats up|are you there|are you a|are you real|do you ever|do you like|do you have a|
      your favo*|who are you|your name|cheer me up|cant sleep|feeling|i feel|so happy|so excited|nervous|lonely|miss my|
      just finished|finally|wish me luck|get rid of|any good|whats a nice|suggestions for|shows like|books like|
      to watch|worth watching|worth visiting|things to do|best time to|how do i clean|how do i cook|can i freeze|
      can i eat|can dogs|can cats|can i bring|can i wear|to wear|substitute for|oven|boil|microwave*|leftover*|laundry|
      washing machine|houseplant*|headache*|sore|hangover*|umbrella*|visa|passport*|etiquette*|supposed to|who sang|
      who played|who painted|who directed|what year|when was|where can i|how do you spell|stand for|slang|fun fact|
      gift idea*|a good gift|iphone|airpods|netflix|whatsapp*|youtube|tiktok|wifi|playstation*|ebay|paypal|macbook|
      restaurant*|remind*|pronounc*|edible|whats the deal with|nearest|airport|flight|delayed|tallest|biggest city|
      in the world|just watched|just saw|just got|i got the|got a letter|got an email|a good name|a good time|
      a nice time|board game|video game|garden|plant|plants|wine|beer|pan|skin|puppy|kitten|animal*|island|museum|
      holiday|how often should|called|all day|get away with|what goes with|my phone|!!!|how far is|dishwasher*|boiler|
      christmas present|get him|get her|birthday present|time zone|population of|rules of|my password|my account|
      receipt|is it rude|fair enough|speed limit|christmas gift|tell me something|tell me about|who sings|
      how long should|how long do|side effect*|history of|famous|suggest|healthy|rough day|bad day|talk to someone|
      any ideas|to pack|smell*|toddler to|medic*|taste like|made of|天气|推荐|早上好|晚安|早安|在吗|吃什么|吃啥|好吃|
      好玩|好看的|首都|是谁|谁写的|怎么读|笑话|正常吗|能吃吗|冰箱|无聊|好累|睡不着|哈哈|谢谢|感冒|我家猫|我家狗|你是谁|
      你会不会|你喜欢|你觉得我|你平时|你在干|陪我聊|心情|好烦|难受|郁闷|想哭|累死|困死|饿了|终于|刚下班|失眠|做法|
      怎么煮|怎么洗|怎么去除|怎么保存|洗衣机|微波炉|能不能吃|可以吃|能喝|喝点|过期|上火|嗓子|头疼|拉肚子|穿什么|穿啥|
      冷不冷|热不热|下雨|带伞|景点|特产|去哪玩|值得去|值得看|签证|护照|身份证|能带|送什么|送啥|带点什么|啥意思|什么梗|
      啥梗|念什么|哪个国家|哪个朝代|哪一年|作者是|谁唱的|谁演的|是几号|星期几|放假|怎么养|去哪办|去哪儿|哪里办|电视剧|
      综艺|追剧|好听|讲的啥|讲的什么|有啥讲究|冷知识|提醒|世界上最|路由器|烤箱|叫什么|刚看完|刚吃|了一天|嘿嘿|呜呜|嘻嘻|
      附近|叶子|衣服|外套|减肥|养猫|养狗|医院|挂号|吃药|好喝|梦见|岛|门票|旅游|怎么关|怎么开通|怎么改密码|刚跑|世界杯|
      奥运|礼物|发烧|被夸|夸了|好激动|开心|在哪查|摸鱼|无语|叫我|喊我|西游记|炖|随礼|饿死|不想上班|不太想|干啥的|
      叫啥名字|多少克|压力好大|说说话|看医生|睡眠|风景|有哪些|聊聊|请客|
    2: >-
      what does|where|who|when is|is it true|do you|are you|eat|food|tonight|today|nice|love|fridge|哪里|哪儿|今天|今晚|
      吃|喝|咋回事|怎么回事|是啥|好看|验证码|叫啥|快递|
    1: >-
      ^hi|^hey|^hello|thanks|thank you|lol|haha|tomorrow|movie*|where is|when does|whats a good|how long does|
      how long can|ugh|omg|btw|anyway|weekend|usually|normal|mean|phone|cook*|sleep|dog|cat|what is a|whats the best|
      best way to|any idea*|what are some|do i need|really|tips|hours|whats a|good|can i|can you get|do they|how do you|
      how often|is it bad|got a|ive got|home|morning|night|what is|what are|how do i get|visit*|said|feel*|yesterday|
      last night|day|water|drink|明天|电影|几点|什么时候|有啥|是什么意思|吗|呀|啦|嘛|一般|通常|手机|周末|最近|刚才|咋办|
      好不好|是不是|有没有|注意|是哪|今|晚|午|你|我家|有点|老是|怎么办|好多|好像|多久|适合|有什么|昨天|说话|玩|特别|
      需要|什么是|朋友|
  writing:
    9: >-
      summari*|proofread*|paraphras*|rephras*|tldr|tl;dr|gist of|润色|总结下|总结一下|概括|太长不看|长话短说|写一篇|
      写一首|写一封|
    6: >-
      translat*|reword*|summary|polish this|polish my|poem*|haiku*|sonnet|limerick*|lyrics|essay|cover letter|eulogy|
      obituary*|slogan*|tagline*|caption*|blurb|press release|product description|short story|bedtime story|fanfic*|
      wedding toast|best man|maid of honor|maid of honour|vows|screenplay*|monologue*|make this sound|make it sound|
      sound more|sound less|fix my grammar|fix the grammar|check my grammar|thank you note|thank-you note|blog post|
      linkedin post|personal statement|recommendation letter|letter of recommendation|more formal|more polite|
      more professional|more concise|passive aggressive|plain english|ghostwrit*|copywrit*|copyedit*|copy edit*|
      spellcheck*|acrostic*|ballad|ode to|couplet*|stanza*|chorus|lullaby|fairy tale|fable|flash fiction|logline|
      synopsis|voiceover*|voice over|radio ad|video script|podcast intro|stand-up bit|comedy sketch|out of office|
      resignation letter|complaint letter|love letter|reference letter|mission statement|artist statement|
      job description|job ad|job posting|about page|about us|dating profile|elevator pitch|subject line*|resume bullet*|
      cv bullet*|meeting minutes|code of conduct|social media post|instagram post|facebook post|how do i word|
      how should i word|how to word|how do i phrase|how to phrase|better way to say|nicer way to|polite way to|
      another way to say|how would you put|put this in|put this into|say this in|what do i write|what to write|
      what do i put|something to put|something to say|say a few words|reply for me|write back|less formal|less rude|
      less harsh|less stiff|less robotic|less cringe|less wordy|more casual|more friendly|more natural|more persuasive|
      more engaging|flow better|read better|reads like|sound better|sound like a|sounds too|without sounding|
      without being rude|tone it down|tone down|jazz up|spice up|punch up|continue the story|continue this|
      in the voice of|a speech|a toast|a bio|a rap|a tweet|an apology|a roast|shanty|pep talk|epitaph|inscription*|
      headstone*|gofundme*|self assessment|self-assessment|performance review|report comment*|make me sound|
      does this sound|does this read|turn my notes|turn these notes|a scene|short scene|point of view of|write a story|
      write a song|write a letter|write an email|write an article|write a review|write a post|write a message|
      german for:|french for:|spanish for:|cold email|follow-up email|follow up email|about me|diary entry|
      journal entry|blog intro|an excuse|title ideas|carry on from|pick up from|write the next|post for|a post about|
      a piece about|a paragraph|an article about|product copy|web copy|landing page copy|english please|japanese please|
      french please|spanish please|german please|chinese please|how can i put|how do i put|too harsh|too blunt|too rude|
      shorten|tighten|tiktok script|翻译|翻成|译成|改写|扩写|缩写成|续写|仿写|文案|作文|演讲稿|发言稿|致辞|祝酒词|
      主持词|悼词|祝福语|对联|春联|歌词|藏头诗|首诗|七言|五言|绝句|现代诗|散文|情书|检讨|请假条|辞职信|道歉信|感谢信|
      推荐信|求职信|邀请函|周报|日报|年终总结|述职|读后感|观后感|广告语|宣传语|新闻稿|摘要|错别字|病句|措辞|自我介绍|
      一封|一篇|会议纪要|口播|睡前故事|七绝|七律|五绝|律诗|打油诗|小诗|写诗|作诗|填词|宋词|俳句|上联|下联|横批|挽联|
      顺口溜|绕口令|吉祥话|贺词|祝词|祝寿词|答谢词|欢迎词|颁奖词|解说词|导游词|串词|誓词|获奖感言|竞选稿|广播稿|讲话稿|
      通讯稿|脱口秀|相声|小品|分镜|视频脚本|拍摄脚本|直播脚本|软文|推文|种草|标语|口号|心得体会|思想汇报|工作总结|
      个人总结|自我评价|个人陈述|月报|汇报材料|保证书|投诉信|表扬信|慰问信|家书|请柬|贺卡|讣告|致谢|童话|寓言|同人文|
      番外|往下写|接着写|代写|替我写|译为|中译英|英译中|翻一下|换个说法|换种说法|高情商|怎么开口|怎么回复|帮我回|替我回|
      配文|个性签名|土味情话|降重|错字|ai味|说两句|讲两句|说几句|讲几句|来几句|来一首|来首|想几句|编几句|整几句|成中文|
      成英文|成英语|成日语|成日文|成韩语|说辞|组织语言|组织下语言|组织一下语言|微小说|看图写话|入党申请|鉴定意见|配一句|
      配几句|配个文|像人话|说人话|写篇|写首|写封|检查书|自荐信|辞呈|续一下|续上|短篇|会议记录|留句话|留几句|配个词|
      温馨提示|卖点|我回啥|回什么|回点啥|甄嬛体|鲁迅体|情况说明|拜年话|小故事|提一杯|道个谢|对子|开个头|语病|加点料|
      精简|谐音梗|
    3: >-
      rewrit*|draft*|story|speech|toast|letter|email|e-mail|bio|tweet*|newsletter*|article|paragraph*|headline*|
      announcement*|invitation*|apology|condolence*|rhym*|verse*|chapter|novel|dialogue*|tone|condense*|punchier*|
      punchy|catchy|heartfelt*|wording|grammar|typos|resume|cv|listing|abstract*|politely|polite|in spanish|in french|
      in german|in japanese|in chinese|in english|into english|into spanish|into french|into german|into japanese|
      into chinese|to english|to spanish|to french|to german|to japanese|0 words|0-word|0 word|bullet points|bullets|
      reply to|respond to|what should i write|help me word|a review|a post|outline|narrat*|rap|in the style of|
      opening line*|names for|sum up|sum this|gist|key points|boil this|help me say|help me tell|help me reply|
      need to tell|how do i tell|how do i ask|what do i say|what should i say|what can i say|need to ask|need to text|
      need to message|need to reply|need a note|note for|note to|message for|message to|text to|text for|text my|
      tell my|tell her|tell him|tell them|let them know|a reply|a response|answer her|answer him|decline|declining|
      turn down|apologi*|congratulat*|farewell*|leaving do|retirement*|funeral|memorial*|tribute|sympathy*|get well|
      thank them|thank her|thank him|thanking|rsvp|inviting|announc*|a sign|flyer|poster|brochure*|leaflet|advert*|
      an ad|motto|jingle|pun|puns|roast my|roast me|parody|satir*|prose|poet*|fiction|protagonist*|villain|backstory*|
      plot twist|opener*|sign-off|sign off|intro|introduction*|conclusion*|title for|titles|name ideas|name for|
      testimonial*|review for|memo|proposal*|manifesto*|sermon|prayer|greeting|wishes|pitch|blog|profile|hinge|tinder|
      bumble|etsy|vinted|sentence*|a few lines|a few words|few sentences|one line|two lines|0 lines|0 characters|
      word limit|word count|keep it|make it|make this|formal|firm but|but firm|but polite|but not too|not too|cheesy|
      soppy|sappy|cringe*|witty|sarcastic*|snarky|sincere|diplomatic*|tactful*|gently|nicely|kindly|politer|nicer|
      softer|soften|warmer|funnier|snappier*|snappy|clunky|wordy|stiff|persuasive*|appealing|atmosphere*|vivid|rude|
      blunt|spelling|grammer|punctuation*|tidy this|tidy up|clean this up|polish|trim this|cut this|cut it down|
      simplify this|expand this|flesh out|recap|takeaways|main points|shakespear*|pirate|in italian|in portuguese|
      in korean|in dutch|in russian|in arabic|in mandarin|into italian|into portuguese|into korean|to italian|to korean|
      to portuguese|dear|write|writing a|word this|word it|say something|say no|say sorry|say thank*|to say|nudge|
      follow up with|chase up|by text|i can send|to send|send to|send her|send him|send them|appeal|ask my|ask her|
      ask him|wish my|wish her|wish him|three lines|four lines|lines for|line for|a line|opening|ending|noir|sci-fi|
      fantasy|horror|romance|western|detective*|point of view|pov|third person|too long|shorter|spin|motivational*|
      inspirational*|describe a|description*|scene|dnd|npc|slide|slides|fundrais*|petition*|notice|reminder to|
      reminder for|comment for|feedback for|reference for|shout out|shoutout*|welcome|goodbye|thank you to|ode|sketch|
      skit|song about|song for|something funny|something nice|something sweet|something warm|dont want to sound|
      come across|sounding|hurting|offend*|for our website|for my website|know that|know im|let a|let the|let my|
      let our|thank the|thank my|thank our|message the|message my|whatsapp to|dm|memoir|excuse for|believable*|
      not interested|keep them|keep her|keep him|friendlier*|friendl*|classy|awkward|stronger*|voicemail*|for mistakes|
      way of saying|words for|section|entry|plaque|banner|label for|copy|case study|white paper|grant application|
      report on|agenda|faq|disclaimer*|policy for|template*|teaser|trailer|alliterat*|metaphor*|simile|synonym*|imagery|
      retell|as if|written|reworked|rework|readable*|jargon|ppt|persuade*|invent a|myth about|thriller*|first page|
      stern|cheeky|harsh|want to seem|ask the|tell the|describe my|describe our|message from|mothers day|fathers day|
      less boring|of the bride|of the groom|back cover|sign for|text the|apologetic*|chant|get back to|break it to|
      cliche*|corporate*|happy new year to|in first person|in writing|invite|ebay description|sms|写一段|写几句|写段|
      写点|写条|写一份|写份|起草|拟一|拟个|编个|故事|小说|邮件|通知|公告|标题|朋友圈|小红书|公众号|语气|委婉|客气|正式|
      得体|文艺|文采|押韵|通顺|书面|简洁|总结|提炼|要点|0字|字左右|字以内|百字|几句话|这段话|这句话|回复|怎么回|简历|
      好评|差评|台词|剧本|大纲|文言文|白话|英文|日语|祝福|寄语|评语|话术|起个名|简介|启事|风格|口吻|诗|帮我写|给我写|
      写个|写一个|写两句|写句|写一句|写几条|写成|写得|写啥|写什么|怎么写好|帮我编|编段|编条|来一段|来段|整段|整一段|
      想个|想一个|想几个|想一句|想条|想句|几句|两句|一句话|三句话|一段话|几个字|十字|千字|发条|条微信|条消息|条短信|
      发群里|群发|私信|留言|纸条|告示|海报|横幅|卡片|跟老板|跟领导|跟客户|跟房东|跟老师|请个假|婉拒|回绝|拒绝|道歉|致歉|
      表白|告别|感谢|慰问|拜年|怼|夸夸|怎么说合适|该怎么说|咋说|不伤|得罪|不失礼|礼貌|诚恳|真诚|煽情|肉麻|矫情|俏皮|
      生硬|太冲|太硬|啰嗦|口语|地道|高级感|有文化|大气|接地气|古风|画面感|氛围感|朗朗上口|吸引人|别太|自然点|改得|改改|
      改一改|改短|删到|缩到|扩成|扩充|顺一下|捋顺|归纳|整理成|主角|人设|情节|剧情|旁白|独白|对白|段子|文章|稿|发言|演讲|
      上台|敬酒|致词|感言|汇报|心得|日记|影评|书评|点评|征文|议论文|记叙文|排比|比喻句|造句|起名|取名|店名|昵称|招聘|
      宣传|推广|详情页|闲鱼|抖音|走心|感人|描写|声明|说明书|范文|韩语|法语|德语|俄语|西班牙语|日文|竞选|传单|标签上|
      模仿|武侠|言情|科幻|悬疑|玄幻|开头|结尾|哄哄|安慰|告知|说点啥|说点什么|怎么跟|咋跟|怎么和|怎么向|怎么问|显得|别显|
      直播间|作为代表|申请|问候|包装一下|美化|吹一吹|夸一下|发给|发一段|发个|发圈|配句|词儿|为题|主题是|题目是|听起来|
      读起来|来个|来点|编一|回他|回她|回一下|答复|提纲|备注|署名|发什么|发点啥|发点什么|发啥|怎么发|想给|开场|怎么讲|
      要讲|答辩|竞聘|帖子|招人|纪念册|整理一下|弄得|学术一点|口水|别扭|理顺|体面|卑微|前任|软一点|一则|一条|五条|三条|
      几条|说一下|反映|夸张|提示语|欢迎语|结束语|寄言|导语|引言|前言|序言|介绍词|自述|祝他|祝她|祝贺|恭喜|送别|答谢|
      邀请|倡议|汇报稿|感想|句子|回信|穿越|钩子|阴阳|交代|搞僵|号召|怎么表达|圆一下|新郎|新娘|仪式|宴|的话,|咋发|函|
      怎么接|名好|弄一份|弄个|小卡|锦旗|投诉|讲话|官方|交一份|队名|告个别|创作|怎么提出|贴个条|贴张|的词|撕破脸|催|取个|
      跟人说|
    2: >-
      turn this|edit|funny|warm|friendly|professional|casual|instagram|linkedin|wedding|birthday|lines|describe|
      character|post|message|give me|come up with|landlord|coworker|colleague|client|neighbo*|teacher|manager|guests|
      anniversary|graduation|valentine*|selling|short|words|sound|sounds|text|reply|note|review|song|for my|ask for|
      asking|chase|chasing|complain*|firm|sweet|something for|something short|ad|card|for me|my friend|my mate|
      professor|team|customer|customers|staff|parents|tenant*|recruiter|interview*|about a|about my|about the|kind|
      video|page for|menu|facebook|flowers|persuasi*|refund|longer|改成|改一下|幽默|一段|介绍|生日|婚礼|给我来|替我|
      领导|客户|房东|邻居|家长|老师|群里|年会|开业|毕业|退休|大寿|满月|周年|纪念日|聚会|结婚|离职|请假|搞笑|温柔|简短|
      消息|中文|英语|写|导师|亲友|闺蜜|对方|人家|甲方|粉丝|活动|一句|照片|孩子|小学|年级|面试|相亲|分手|吵架|去世|名字|
      文字|内容|老板|室友|长辈|员工|顾客|公司|班级|门口|淘宝|这段|怎么写|短视频|七夕|节日|
    1: >-
      need a|please|pls|this|give|about|into|for the|something|tell|like a|put|her|say|keep|less|ask|make|send|need|
      name|style|boss|帮我|一点|给|婚|她|句|弄|想|感|同学|帮|段|语|跟|请|群|文|篇|话|英|们|短|学生|客|师|讲|说|词|发|编|
      谢|祝|信|改|把|同事|
  reasoning:
    6: >-
      prove|proof that|probability*|odds that|odds of|expected value|expected number|eigenvalue*|theorem|riddle|puzzle|
      brain teaser|brainteaser*|pros and cons|trade-off*|tradeoff*|trade off*|break even|break-even|breakeven*|fermi|
      solve for|how many ways|step by step|show your work*|show the steps|knights and knaves|always lie*|paradox|
      fallacy|syllogism*|counterexample*|game theory|nash|bayes*|think through|think it through|reason through|
      back of the envelope|order of magnitude|false positive*|monty hall|by induction|irrational*|divisible*|
      statistically|integrate x|integral*|derivative*|differentiable*|differential equation|polynomial*|quadratic*|
      factorial of|logarithm*|modulo|permutations of|combinatori*|pigeonhole*|lemma|conjecture*|determinant*|
      standard deviation|confidence interval|significant difference|statistical*|confound*|selection bias|causation*|
      hypotenuse*|perimeter*|show that|disprove*|what are the odds|what are the chances|real odds|how likely|
      whats the flaw|logically|does it follow|winning strategy|optimal strategy|who owes|owes who*|opportunity cost|
      sunk cost|npv|irr|compound interest|compounded|compounding|payback|pay off|pays for itself|worse off|
      come out ahead|talk me through|help me think|think this through|weigh up|stress test my|poke holes|steelman*|
      devils advocate|thought experiment|first principles|telling the truth|tells the truth|is lying|weighings|
      next number|next term|next in the sequence|show steps|do the math*|run the numbers|roughly how many|lim|sqrt|
      what does that tell us|can we conclude|where am i wrong|is it rational|ever rational|countable*|uncountable*|
      chessboard*|roulette*|sinx|cosx|tanx|lnx|f(x)|dy/dx|0,0,0,0|trolley problem|both sides|second order|second-order|
      reason it out|work it out|sanity check|better value|margin of error|would fit in|prisoners dilemma|pick apart|
      hourglass*|证明|求证|概率|期望值|数学期望|求导|导数|定积分|特征值|方程|不等式|数列|定理|推理|推导|逻辑题|智力题|
      谜题|利弊|权衡|估算|估一下|多少种|划算|回本|盈亏|真话|假话|说谎|鸡兔同笼|悖论|博弈|复利|等额本|提前还|排列组合|
      整除|余数|求解|三角形|最大值|最小值|一步步|一步一步|贝叶斯|的极限|求极限|有几种|几种可能|几种方法|几种走法|
      取值范围|通项|等差|等比|单调性|零点|极值|椭圆|抛物线|双曲线|微分|偏导|级数|行列式|线性无关|方差|标准差|正态分布|
      置信区间|显著|样本量|幸存者偏差|公约数|公倍数|因式分解|无理数|根号|勾股|必胜|先手|找规律|应用题|奥数|几何题|
      物理题|脑筋急转弯|谬误|站不住|站得住|成立吗|思想实验|机会成本|沉没成本|收益率|回报率|合算|不亏|保本|得失|优劣|
      盘一盘|算笔账|算一算|算给我|算下|几率|加速度|动量|摩擦系数|相向|追上|时针|天平|最便宜|最省|0、0、0、0|值域|定义域|
      单循环|淘汰赛|对折|差多少|可能性多大|推演|连锁反应|毛病在哪|设计实验|无穷大|几种排法|电车难题|囚徒困境|估个数|
      哪个大|谁大|空气阻力|理性地|理性分析|是什么道理|推一下|报数|谁赢|找次品|
    3: >-
      solve|calculate*|estimat*|equation*|work out|figure out|analy*|compare|weigh|optimal|maximi*|minimi*|constraint*|
      logic|logical*|deduce|prime|primes|integer*|remainder*|triangle*|radius|matrix|converge*|sequence|percent*|
      mortgage*|invest*|cheaper|better off|worth it|which is better|which option|makes more sense|should i take|
      torn between|what fraction|chance*|dice|coin|coins|average|ratio|revenue|profit|margin|churn|equity|assum*|
      hypothes*|causal*|correlat*|argument*|flaw*|valid|implications|strategy*|scenario*|suppose|at most|minimum|
      maximum|fewest|smallest*|largest|schedule*|allocate*|budget|mph|km/h|per hour|liar*|truth|reasoning|justify|
      why does|consequences|evaluate*|ballpark*|p-value|a/b test|fairly|math|maths|0%|integrate*|differentiate*|derive|
      simplify*|factori*|infinite*|infinity*|proof|rigorous*|continuous|digits|digit|sum of|product of|square root|
      squared|cubed|divided by|multiple of|consecutive*|even number|odd number|real numbers|fraction*|angle|area of|
      volume of|circle|rectangle*|sphere|cylinder*|cube|diagonal*|diameter*|circumference*|polygon|sin|cos|tan|find x|
      find the|find all|velocity|accelerat*|friction*|momentum*|gravity|orbit*|kinetic|m/s|kwh|mpg|ohm*|moles|density|
      pendulum*|how fast|how high|how tall is the|how heavy|how old is each|how old am|times as|twice as|half as|
      as old as|a third|two thirds|odds|likely|random|randomly|a die|heads|tails|deck|marbles|socks|jug*|balance scale|
      labelled|labeled|lying|honest|guilty|suspects|take turns|first player|guarantee*|arrangement*|arrange|seating|
      next to|handshakes|shake* hands|tournament*|median|variance*|distribution*|sample|significan*|conversion*|
      retention*|bias*|study found|study says|evidence*|premise*|therefore*|implies|imply|contradict*|conclude*|follows|
      hold up|holds up|be true|sound reasoning|convince me|intuiti*|how come|how can that|how is that possible|
      what explains|explain why|what happens if|would happen|hypothetical*|in theory|theoretically|ethical*|morally|
      dilemma|free will|utilitarian*|apr|loan|debt*|interest|pension|savings|overpay*|refinanc*|lease|deposit|
      inflation*|tax|index fund*|annuity|depreciat*|markup|cheapest*|per year|a year|a month|per month|0k|split|
      fair way|fair share|owe|afford|buy or|or keep|or stay|or take|or wait|or should i|should i quit|should i stay|
      should we|two offers|two options|long run|long term|long-term|smarter|better deal|best move|right call|decide|
      deciding|decision*|prioriti*|what order|downside*|upside|make sense|makes sense|how long until|how long til*|
      how long would|how much would|how much do i|how much more|how much should|roughly|at what point|at what time|
      same time|working together|upstream*|downstream*|rota|shifts|feasible*|whats next|rational*|if everyone|if all|
      if every|wouldnt|shouldnt it|up or down|more or less|higher or lower|whats fair|twice the|half the|0 times|
      scale up|death rate*|rates|doubled|tripled|halved|pressure*|physics|mass|energy|force|speed of|why isnt|why arent|
      why cant|why doesnt|and why|but why|why exactly|lay it out|break it down|which would you|gambl*|bet|lottery|
      economy|economic*|supply|demand|incentive*|policy|experiment*|survey|kpi|metric*|0x-|x+|=0|are some|none of|
      only one|exactly one|no two|each other|per day|per week|a week|borrow*|repay*|retire early|masters|phd|relocat*|
      or put|or pay|or go|or buy|or sell|or rent|or just|which one|fit in a|lies|liars|guard|guards|doors|older than|
      younger than|taller than|faster than|heavier|lighter than|bigger than|greater than|which is bigger|poll|argue*|
      claims|cause|causes|divide|multiply|zeros|how long before|go wrong|vanished|disappeared|in a vacuum|watt*|0w|
      mean anything|what would|who is right|whos right|settle a|which should|cost per|price per|value for money|
      odd one out|pattern|series|function of|graph of|vertices|subset*|infinitely|0+0|area between|area under|untangle*|
      wager|went up|went down|favours|favors|strongest case|rank these|or risk|y=|control group|proves|blackjack*|poker|
      mathematical*|what comes next|could explain|without replacement|is it better to|go first|计算|算一下|算算|帮我算|
      怎么算|分析|对比|选哪个|怎么选|该选|纠结|取舍|最优|最少|至少|最多|最短|假设|已知|面积|体积|半径|质数|素数|整数|
      矩阵|收敛|利率|房贷|贷款|收益|利润|成本|年化|年薪|月供|投资|预算|平均|骰子|硬币|逻辑|论证|因果|策略|方案|怎么安排|
      如何安排|怎么分|分配|排班|相遇|每小时|速度|甲|乙|丙|合理|评估|推算|估计|漏洞|反例|多少人|几次|数学|这道题|思路|
      理由|后果|解释为什么|为什么会|怎么解释|说得通|靠谱吗|有道理|对不对|不对劲|问题出在|错在哪|矛盾|前提|结论|推出|
      推断|反驳|论点|论据|辩论|伦理|道德|导致|造成|归因|相关|样本|统计|转化率|留存|客单价|销售额|毛利|营收|销量|进价|
      售价|定价|涨价|降价|打折|折扣|0折|满0|抽成|提成|手续费|分期|利息|本金|首付|存款|理财|定投|通胀|养老金|个税|税后|
      月薪|月租|房租|租金|折旧|油费|电费|亏|赚|分摊|平摊|怎么摊|公平|该不该|值不值|值得吗|哪个更|哪种更|哪条路|更合适|
      更值|还是留|还是买|还是租|还是去|还是继续|二选一|两个选择|抉择|决策|长远|长期|跳槽|考研|考公|读博|编制|回老家|
      创业|捋一捋|捋捋|理一理|掰开|拆解|优先级|来得及|排得开|排一|怎么排|顺序|最快|最小|恰好|正好|保证|轮流|随机|抽到|
      抽中|中奖|保底|扑克|红球|白球|黑球|个球|过河|过桥|帽子|凶手|谁干的|几岁|岁数|年龄|分之|比例|除以|余0|之和|乘积|
      平方|立方|位数|奇数|偶数|自然数|实数|周长|边长|直径|夹角|圆柱|正方形|长方形|求出|求和|解题|这题|答案|规律|重力|
      引力|浮力|摩擦|质量为|电阻|功率|斜面|光速|自转|赤道|浓度|匀速|时速|顺流|逆流|水池|注满|单独做|合作|各几|各多少|
      各有|多少天|多少次|多少年|多少钱才|多久才|几天能|几年能|才能|大概有多少|量级|假如|会怎样|会怎么样|会发生什么|算出|
      咋算|能算|会不会|怎么可能|凭什么|能说|能不能说|说明什么|说明了|物理|原理|经济|通货|下注|赌|彩票|海盗|金币|相距|
      同时出发|几只|几场|几个人|几人|多厚|多高|多重|多快|要多久|倍|两成|三成|八折|九折|咋分|咋选|咋排|股份|合伙|学区房|
      买房|日活|涨了|掉了|下降|反而|却|谁最|谁说|谁是|至多|同色|摸出|摸到|取出|任意|所有|假定|该怎么看|怎么定|怎么判断|
      手里|手上有|保险|撒谎|开关|年卡|单次|保研|还是考|还是读|还是选|消失|顺风|逆风|一样吗|抵得上|天后|验证|实验|无穷|
      谁对|对吗|这话|说法|观点|性价比|比较一下|剩多少|还剩|是多少|等于|换算成|各是|有多大|所以|正面|反面|一样多|一样大|
      谁先|错哪|头奖|双色球|复购|购买力|全中国|全国|考虑|差几|更容易|靠不靠谱|本来就|能信吗|功劳|实惠|估一估|个位|除数|
      咋安排|理理|不放回|多大可能|发散|
    2: >-
      how many|at least|exactly|salary|commute|cost*|earn*|paid|faster|speed|weigh*|earth|double*|half|total|each|
      numbers|true|explain|either|0kg|0km|0m|miles|litres|liters|quit|career|offer|worth|possible|how far|job offer*|
      why|should i|fair|rise|expected|measure|rule|promotion|sales|what if|an hour|how many times|three times|discount|
      not both|每个|每人|一共|总共|其中|分别|要是|地球|工资|0万|0元|0块|0米|公里|每月|一年|每年|到底|同时|剩下|数字|
      风险|最大|要不要|积分|判断|还是|为什么|为啥|多少|比较|几天|几年|几个|几块|会咋样|如果|多久能|多少个|多远|期权|
    1: >-
      if|how much|how long|versus|vs|rent|per|risk*|plan|twice|rate|given|must|cant|only|which|years|month|two|three|
      four|five|six|seven|eight|ten|twelve|twenty|hundred|thousand|million|or|all|some|than|every|same|but|feet|minutes|
      days|save|price*|many|down|one|wrong|take|both|before|more|other|so|then|would|will|does it|same as|between|after|
      left|right?|nine|first|last|every time|option*|规划|计划|只有|必须|不能|万|求|影响|哪个|两|三|四|五|六|七|八|九|
      十|百|比|每|各|分钟|小时|0个|0天|0年|0岁|买|卖|折|高|平|均|变|更|千|块|率|可能|租|少|一天|相|价|先|真|谁|球|一样|
      涨|反|考|次|算|几|等|差|钱|选|半|才|
  coding:
    6: >-
      javascript*|typescript*|golang|kotlin|c++|c#|php|sql|mysql|postgres*|sqlite|mongodb|redis|regex*|
      regular expression|docker*|kubernetes|kubectl|k0s|nginx|git|github|gitlab|npm|pnpm|pip|webpack|vite|django|
      fastapi|numpy|pytorch|tensorflow*|dataframe*|css|html|json|yaml|toml|xml|graphql|bash|zsh|powershell*|linux|
      ubuntu|ssh|sudo|chmod|grep|awk|sed|cron*|systemd|terraform*|ansible|makefile*|cmake|gradle|maven|vim|neovim|
      vscode|vs code|xcode|stack trace|stacktrace*|traceback*|segfault*|segmentation fault|typeerror*|nullpointer*|
      syntaxerror*|keyerror*|valueerror*|undefined is not|compiler*|refactor*|debug*|unit test*|pytest|jest|async|await|
      mutex|goroutine*|borrow checker|useeffect*|usestate*|node.js|nodejs|next.js|nextjs|vue*|jquery|tailwind*|
      spring boot|springboot*|cors|oauth|jwt|localhost*|leetcode*|linked list|binary tree|binary search|time complexity|
      big o|merge conflict*|pull request|rebase|this code|my code|source code|code review|memory leak|race condition|
      command line|one-liner|vba|vlookup|ffmpeg|curl|websocket*|tcp|kafka|eslint|flexbox|haskell|lua|matlab|arduino|
      a function to|flutter|swiftui|dotnet|console.log|printf|println|stdout|python0|python script|in python|
      with python|using python|in java|in rust|in ruby|in swift|in react|in js|in ts|shell script|a script that|
      a script to|function that|write a function|write a program|write a query|write a class|write tests|scala|perl|
      elixir|clojure|ocaml|erlang|zig|fortran|cobol|solidity*|verilog|vhdl|fpga|stm0|esp0|freertos|uart|i0c|gpio|
      firmware*|microcontroller*|raspberry pi|platformio*|godot|gdscript*|unreal engine|rigidbody*|collider*|raycast*|
      prefab*|shader*|opengl|vulkan|webgl|pygame|cuda|keras|sklearn|scikit*|xgboost|huggingface*|langchain*|dataloader*|
      backprop*|overfit*|learning rate|tensor|tensors|matplotlib*|ggplot*|dplyr|jupyter|conda|venv|virtualenv*|
      pyinstaller*|opencv|scipy|selenium*|playwright*|puppeteer*|beautifulsoup*|scrapy|sqlalchemy*|pydantic*|asyncio|
      tokio|serde|laravel|symfony|svelte*|nuxt|redux|nestjs|prisma|supabase*|firebase*|vercel|netlify|heroku|
      cloudflare*|elasticsearch*|rabbitmq*|grpc|protobuf*|prometheus|grafana|jenkins|ci/cd|devops|helm chart|crashloop*|
      ec0|s0 bucket|iam role|rsync|tmux|emacs|intellij*|pycharm|android studio|jetpack|gcc|gdb|clang|llvm|valgrind*|
      malloc|jvm|jdk|junit|mybatis|hibernate*|tomcat|hashmap|arraylist*|linq|wasm|jsx|tsx|z-index|dom|iframe|xpath|
      webhook*|rest api|api key|csrf|xss|utf-0|base0|stdin|stderr|iptables|systemctl*|journalctl*|wsl|debian|centos|
      apt-get|homebrew*|xargs|jq|pipefail*|gitignore*|monorepo*|orm|crud|foreign key|primary key|left join|inner join|
      group by|deadlock*|nullable*|stack overflow|exit code|status code|env var*|environment variable*|
      dependency injection|design pattern*|data structure*|quicksort*|merge sort|dijkstra*|bfs|dfs|lru|
      dynamic programming|xlookup|sumif*|countif*|apps script|autohotkey*|applescript*|latex table|load balancer|
      reverse proxy|middleware*|null pointer|modulenotfound*|importerror*|attributeerror*|indexerror*|referenceerror*|
      econn*|enoent|eacces|force push*|cherry-pick|cherry pick|uniapp|redeploy*|codebase*|list comprehension|monad*|pwm|
      pid control*|cocos|yolo*|snake game|tic tac toe|two sum|o(n|palindrome check*|my program|my script|my function|
      this function|this script|this query|this error|command not found|null check|try catch|try/catch|for loop|
      while loop|if statement|segment tree|to go:|to python|to rust|to java|into python|into rust|into java|
      detached head|destructor*|certbot|letsencrypt*|auto increment|autoincrement*|listening on|squash my|
      squash commits|validation accuracy|validation loss|training loss|navmesh|text field|singleton*|fizzbuzz*|anagram*|
      microservice*|roblox|n+0|torch|chrome extension|rest route*|tkinter|onnx|debounce*|paginat*|semaphore*|代码|编程|
      正则|报错|编译|数据库|爬虫|前端|后端|递归|链表|二叉树|哈希|时间复杂度|单元测试|重构|调试|线程|协程|死锁|内存泄漏|
      指针|闭包|装饰器|泛型|命令行|环境变量|小程序|跨域|微服务|源码|数组|字符串|动态规划|快排|主键|虚拟环境|配置文件|
      堆栈|中间件|单片机|嵌入式|串口|寄存器|固件|烧录|树莓派|上位机|着色器|碰撞体|预制体|显存|过拟合|学习率|损失函数|
      反向传播|张量|卷积|数据集|微调|分库分表|慢查询|联合索引|存储过程|外键|建表|连表|连接池|消息队列|分布式|负载均衡|
      反向代理|限流|幂等|序列化|鉴权|抓包|反爬|爬取|堆内存|老年代|垃圾回收|段错误|栈溢出|内存溢出|抛异常|回调|构造函数|
      虚函数|析构|多态|注解|单例|设计模式|数据结构|冒泡排序|二分查找|力扣|手撕|迭代器|生成器|结构体|作用域|原型链|防抖|
      节流|父组件|子组件|状态管理|热更新|回滚|定时任务|开机自启|批处理|开源库|写个函数|写一个函数|写个脚本|写一个脚本|
      写一个程序|jar包|油猴|乐观锁|三次握手|贪吃蛇|俄罗斯方块|超卖|导包|箱线图|回文|用go|用r|用c|go的|懒加载|一对多|
      多对多|浮点数|带界面|断点续传|宿主机|数码管|删库|消抖|寻路|扫雷|内网穿透|的算法|的程序|的函数|的脚本|云函数|
      信号量|互斥|无符号|首屏|写个宏|循环依赖|面向对象|
    3: >-
      python|java|rust|swift|react|angular|flask|node|cargo|code|coding|script|function*|api|database*|query|server|
      deploy*|compil*|bug|error|exception*|array*|string|variable*|loop|recursi*|algorithm*|pointer*|struct|enum|
      boolean|null|undefined|import|def|const|select|commit*|branch|repo|repository*|cli|config*|parse*|parser|csv|
      http*|url|frontend*|backend|framework*|dependenc*|thread*|container*|aws|lambda|schema|migration*|index|div|
      component*|callback*|dict|tuple|syntax|runtime|implement*|programming|excel|formula|directory*|folder|cache|hash*|
      in go|in c|.sh|ci|build fails|permission denied|timeout|returns|stack|heap|cpu|ide|sdk|dns|ssl|js|ts|py|cpp|in r|
      unity|unreal|rails|express|electron*|android|yarn|brew|apt|azure|gcp|helm|pod|pods|cluster|ingress|kernel|daemon|
      socket*|proxy|tls|udp|certificate*|subnet|firewall*|vps|vm|gpu|oom|gc|dll|exe|jar|apk|pr|merge|pushed|stash|
      staging|prod|production*|pipeline*|linter|lint|mock*|tests|flaky|assert*|breakpoint*|interface*|generic*|inherit*|
      constructor*|closure*|decorator*|iterat*|lifetime*|trait|promise|promises|hooks|props|render*|rerender*|navbar|
      dropdown*|modal|viewport*|padding|footer|scrollbar*|responsive*|button|onclick|selector*|browser|cookie|token*|
      auth|login|payload|header*|request|requests|fetch|upload*|pagination*|serializ*|encoding|unicode|bytes|buffer|
      overflow*|int|float|bool|char|void|var|nil|printing|prints|print|throws|throwing|panic*|crashes|hangs|latency|
      leak*|concurren*|queue|nested|duplicates|dedupe|substring|timestamp*|datetime*|uuid|id|ids|columns|rows|tables|
      spreadsheet*|macro|scrap*|automate*|bot|plugin|package*|module*|executable*|binary|command|symlink|filename*|
      rename*|epoch*|embedding*|neural|fine-tun*|classifier*|dataset|sprite*|mesh|interrupt*|sensor|servo|wordpress|
      latex|markdown*|software*|program|one liner|oneliner*|.txt|.log|.c|.h|.go|.rs|.conf|0.0.0.0|/etc|/usr|usr/|fatal|
      errors|not found|deprecated|to main|in main|on main|locally|my machine|my app|our app|logs|object|objects|method|
      keyword|column*|cell|cells|chrome|safari|firefox|passwords|my users|submit*|catch|patch|disk|stripe|state|site|
      web app|webpage|web page|host|hosting|backup*|sync*|tabs|scroll*|hover|font|layout|animation*|collision*|spawn*|
      physics engine|enemy|enemies|fps|register|compile|bitwise|hex|overload*|override*|static|immutable*|subclass|
      instance|namespace*|scope|regexp|argument list|parameter*|args|flag|env|endpoint*|session|redirect*|ip|0ms|
      worker*|retry|retries|batch|plot a|histogram*|inference*|llm|rag|vector*|tokeniz*|checkpoint*|ios|cert|squash|
      deps|db|ui|gui|accuracy*|validation*|find and replace|0 files|page with|textbox|checkbox*|widget|sidebar|tooltip|
      carousel*|webview|emulator*|simulator*|bundle*|minif*|transpil*|rollback*|replica*|shard*|throughput*|benchmark*|
      elif|endif|arg|params|src|readme|enums|whitespace*|yield|monolith*|toggle|logged out|routes|sheets|jitter*|
      process gets|trie|every line|todo app|text file|diff|encoder|nightly|offset|unsigned|access denied|classes|
      serial port|脚本|函数|接口|程序|算法|变量|循环|部署|服务器|镜像|分支|提交|仓库|依赖|框架|组件|索引|字段|查询|缓存|
      并发|异步|异常|端口|进程|终端|命令|配置|日志|语法|遍历|排序|去重|解析|文件夹|目录|批量|实现|调用|返回|参数|继承|
      内存|打包|请求|渲染|页面|go语言|c语言|跑不起来|事务|居中|训练|模型|神经网络|梯度|引脚|中断|传感器|舵机|引擎|贴图|
      刚体|帧率|集群|节点|网关|域名|证书|防火墙|内网|代理|运维|线上|上线|宕机|挂了|超时|重启|权限|挂载|磁盘|内核|虚拟机|
      合并|冲突|推送|拉取|插件|模块|版本号|环境|构建|断点|乱码|编码|字节|类型|枚举|字典|列表|元组|队列|嵌套|赋值|
      声明变量|传参|传值|引用|拷贝|实例|子类|父类|加锁|锁表|阻塞|轮询|监听|路由|表单|按钮|弹窗|样式|布局|滚动条|白屏|
      闪退|网页|浏览器|控制台|登录|上传|分页|导出|导入|读取|写入|匹配|时间戳|表里|张表|单元格|表格|公式|宏|自动化|
      机器人|安卓|鸿蒙|打印出|输出|运行|执行|卡死|崩溃|占用|架构|性能|封装|秒杀|切片|扩容|写法|a列|b列|一列|这列|存进|
      入库|访问不了|连不上|输入框|找不到模块|排查|检测|识别|定位问题|报警|告警|后台|客户端|服务端|高并发|主从|副本|兼容|
      适配|动画|点击事件|触发|生命周期|重载|重写方法|静态|自动抢|界面|网站|接口文档|越界|签名|定时器|数据表|表结构|字符|
      消费者|跑不通|跑起来|能跑|标红|报红|装不上|工具类|命名|注释|开源|折线图|柱状图|散点图|横坐标|显卡|备份|改名|按键|
      扛不住|怎么存|查出来|路径|两个表|小数位|单测|判空|下拉|电机|板子|复位|锚点|导航栏|开发板|
    2: >-
      file|files|table|column|row|class|install*|output|input|crash*|fails|failing|build|compose|type|types|value*|user|
      users|click*|website|page|memory|version|update*|load*|path|key|keys|data|model|training|loss|shell|terminal|
      library|port|spring|ruby|pandas|hook|log|form|app|list|player|event|store|motor|led|works in|doesnt work|
      not working|windows|process|refresh|camera|return|mobile|desktop|screen|format|folder*|line|dark mode|pdf|push|
      pull|文件|安装|测试|开发|数据|服务|用户|方法|点击|加载|刷新|自动|本地|版本|不生效|没反应|容器|订单|机制|提示|支付|
      显示|元素|密码|对象|
    1: >-
      test*|sort*|run|date|set|work|works|working|runs|use|using|check if|gets|keeps|wont|automatically|convert|create|
      delete|add|remove|call|print out|表|列|输入|项目|组|页|存|序|器|码|库|跑|一直|线|图片|不到|按|删|包|报|卡|用|查|
      配|装|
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
